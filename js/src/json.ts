// The JSON that crosses to the interpreter and back.

import { InputError, causeOf } from "./errors.js";
import type { AnyRecord } from "./records.js";
import { warn } from "./settings.js";

export interface Warning {
  type: "warning";
  file: string;
  line: number | null;
  message: string;
  count: number;
}

export function encode(value: unknown): string {
  try {
    return JSON.stringify(value ?? null, plain);
  } catch (error) {
    throw new InputError(`the input is not JSON: ${causeOf(error)}`);
  }
}

/** Left alone, `JSON.stringify` would make a missing signal of NaN, and an empty one of a set. */
function plain(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`it has the number ${value}`);
  if (typeof value !== "object") return value;
  // Images and files are not judged. `value` has been through a Buffer's `toJSON`.
  if (ArrayBuffer.isView(this[key])) return null;
  if (value instanceof Map) return Object.fromEntries(value as Map<string, unknown>);
  return value instanceof Set ? [...value] : value;
}

export function* parseLines<Line>(lines: string): Generator<Line> {
  for (let start = 0, end; (end = lines.indexOf("\n", start)) >= 0; start = end + 1) {
    yield JSON.parse(lines.slice(start, end)) as Line;
  }
}

export function decode<Wanted extends AnyRecord>(lines: string): Wanted[] {
  const records: Wanted[] = [];
  for (const record of parseLines<AnyRecord | Warning>(lines)) {
    if (record.type === "warning") warn(describe(record));
    else records.push(record as Wanted);
  }
  return records;
}

function describe({ file, line, message, count }: Warning): string {
  const place = file === "-" ? "" : line === null ? `${file}: ` : `${file}:${line}: `;
  return `${place}${message}${count > 1 ? ` (and ${count - 1} more like it)` : ""}`;
}
