// Files that are chosen, or dropped anywhere on the page.

import { showAlert } from "./alert.js";
import { byId } from "./dom.js";

/** The most bytes that are opened, and the most that go into an editor. */
const [LARGEST, LARGEST_EDITED] = [32 << 20, 2 << 20];

export interface Opened {
  name: string;
  bytes: Uint8Array;
  /** Absent if it is large, or is not UTF-8 text. The engine's reader knows what to do with those. */
  text: string | undefined;
}

export function onFiles(take: (file: Opened) => void): void {
  const input = byId<HTMLInputElement>("file");
  const open = (files: FileList | null | undefined) => {
    const logs = Array.from(files ?? []).filter(({ name }) => !name.endsWith(".policy"));
    if (logs.length > 1) return showAlert("Open one log at a time. The hedgerow command reads whole folders.");
    for (const file of Array.from(files ?? [])) read(file).then(take).catch(showAlert);
  };
  byId("open").onclick = () => {
    input.click();
  };
  input.onchange = () => {
    open(input.files);
    input.value = "";
  };
  const drag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // Otherwise an editor would insert the file at the pointer.
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") open(event.dataTransfer.files);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, drag, { capture: true });
}

async function read(file: File): Promise<Opened> {
  if (/\.zip$/i.test(file.name)) throw new Error(`Unpack ${file.name} first. An export’s chats are in its conversations.json.`);
  if (file.size > LARGEST) throw new Error(`${file.name} is larger than 32 MiB. The hedgerow command reads any size.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const text = file.size > LARGEST_EDITED ? undefined : new TextDecoder().decode(bytes);
  const isText = text !== undefined && !text.includes("\0") && !text.includes("\ufffd");
  return { name: file.name, bytes, text: isText ? text : undefined };
}
