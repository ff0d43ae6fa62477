// The page's state as the fragment of a link, which a browser sends to no server.

export interface State {
  policy: string;
  log: string;
}

/** Names the encoding: JSON, gzipped, in base64url. Gzip's checksum notices a link that was cut short. */
const PREFIX = "#v1=";
/** The most that a link may unpack to, in bytes. */
const LARGEST = 4 << 20;

export async function fragmentOf(state: State): Promise<string> {
  const json = new Blob([JSON.stringify(state)]);
  if (json.size > LARGEST) throw new Error("This is too large for a link, which holds 4 MiB.");
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function stateOf(fragment: string): Promise<State> {
  if (!fragment.startsWith(PREFIX)) throw new Error("This link was not made by this version of the playground.");
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if ((size += chunk.length) > LARGEST) throw new RangeError();
      controller.enqueue(chunk);
    },
  });
  try {
    const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const packed = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
    const unpacked = packed.stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit);
    const { policy, log } = (await new Response(unpacked).json()) as Partial<Record<keyof State, unknown>>;
    if (typeof policy !== "string" || typeof log !== "string") throw new TypeError();
    return { policy, log };
  } catch (cause) {
    const why = size > LARGEST ? "holds more than 4 MiB, which is the limit" : "is damaged, or was cut short";
    throw new Error(`This link ${why}.`, { cause });
  }
}
