// What is taken away from the page: a link, or the pack.

import { byId, element } from "./dom.js";
import { type State, fragmentOf } from "./link.js";

/** Chat and mail programs are apt to cut a longer one. */
const LONG_LINK = 8_000;

export async function share(state: State, isFileLeftOut: boolean): Promise<void> {
  const [dialog, link] = [byId<HTMLDialogElement>("sharing"), byId<HTMLInputElement>("link")];
  link.value = new URL(await fragmentOf(state), location.href).href;
  const notes = [
    isFileLeftOut
      ? "The link holds the policy, but not the file that is open."
      : "The link holds the policy and the conversation, so whoever has it can read both.",
    "No server stores anything.",
    link.value.length > LONG_LINK ? `It has ${link.value.length.toLocaleString("en")} characters, and some programs will cut it.` : "",
  ];
  byId("sharing-note").textContent = notes.join(" ");
  byId("copied").textContent = "";
  byId("copy").onclick = async () => {
    link.select();
    try {
      await navigator.clipboard.writeText(link.value);
      byId("copied").textContent = "Copied.";
    } catch {
      byId("copied").textContent = "Copy the selected link yourself.";
    }
  };
  byId("close-sharing").onclick = () => {
    dialog.close();
  };
  dialog.showModal();
}

export function download(pack: string): void {
  const { pack_id } = JSON.parse(pack) as { pack_id: string };
  const href = URL.createObjectURL(new Blob([pack], { type: "application/json" }));
  Object.assign(element("a", ""), { href, download: `${pack_id}.json` }).click();
  URL.revokeObjectURL(href);
}
