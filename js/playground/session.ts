// Keeps the work through a reload, for as long as its tab is open.

import type { State } from "./link.js";

const KEY = "hedgerow-playground";

let latest: State | undefined;

export function keep(state: State): void {
  latest = state;
}

export function kept(): State | undefined {
  try {
    return (JSON.parse(sessionStorage.getItem(KEY) ?? "null") as State | null) ?? undefined;
  } catch {
    // The browser is set to store nothing.
    return undefined;
  }
}

document.addEventListener("visibilitychange", () => {
  if (!latest) return;
  // If the new state is too large to store, an older one must not come back in its place.
  sessionStorage.removeItem(KEY);
  sessionStorage.setItem(KEY, JSON.stringify(latest));
});
