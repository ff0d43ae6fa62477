// scripts/assets.js writes this module from packs/built/.

/** Every distinct declaration. */
export const lines: string[];
/** By pack, the first line of each run and the line after its last. */
export const index: Record<string, [first: number, end: number][]>;
