// What went wrong outside the policy and the conversation.

import { causeOf } from "../src/errors.js";
import { byId } from "./dom.js";

export function showAlert(error: unknown): void {
  byId("alert").hidden = false;
  byId("alert-text").textContent = causeOf(error);
}

export function hideAlert(): void {
  byId("alert").hidden = true;
}
