// Puts the standard library's packs and the licences into dist/.

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";

const at = (/** @type {string} */ path) => new URL(path, import.meta.url);
const built = (/** @type {string} */ name) => readFileSync(at(`../../packs/built/${name}`), "utf8");

mkdirSync(at("../dist"), { recursive: true });
const lines = JSON.stringify(built("lines.txt").split(/\r?\n/));
writeFileSync(at("../dist/packs.js"), `export const lines = ${lines};\nexport const index = ${built("index.json")}`);
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(at(`../../${licence}`), at(`../dist/${licence}`));
}
