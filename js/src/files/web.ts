// Files, in a browser or a worker: a string is a URL, which may be relative.

export async function read(place: string | URL): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(place);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** The path by which the compiler knows a policy, and where each path that it asks for is. */
export function locate(place: string | URL): { path: string; find: (path: string) => string | URL } {
  const url = new URL(new Request(place).url);
  const path = decodeURIComponent(url.pathname);
  // An import is a path, so it never names another host.
  const find = (wanted: string) =>
    wanted === path ? url : Object.assign(new URL(url.origin), { pathname: wanted.replaceAll("%", "%25") });
  return { path, find };
}
