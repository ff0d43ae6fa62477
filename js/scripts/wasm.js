// Builds the Wasm modules into dist/: both, or those that are named. It needs Rust with the target
// wasm32-unknown-unknown. With --debug they build sooner, and are large and slow.

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const at = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));
const [target, dist] = [at("../../target/wasm"), at("../dist")];
const { values, positionals: named } = parseArgs({ options: { debug: { type: "boolean" } }, allowPositionals: true });

// Built for size like the rest, the interpreter's own code is much slower. An override forgets `strip`.
const FAST = ["hedgerow.opt-level=2", "hedgerow-wasm.opt-level=2", "hedgerow-wasm.strip=true"].map(
  (setting) => `--config=profile.release.package.${setting}`,
);

mkdirSync(dist, { recursive: true });
for (const name of named.length > 0 ? named : ["interpreter", "compiler"]) {
  const release = ["--release", ...(name === "interpreter" ? FAST : [])];
  const words = ["build", "--features", name, "--target-dir", target, ...(values.debug ? [] : release)];
  const { status } = spawnSync("cargo", words, { cwd: at("../wasm"), stdio: "inherit" });
  if (status !== 0) {
    console.error("The Wasm build failed. It needs cargo, and `rustup target add wasm32-unknown-unknown`");
    console.error("or conda-forge's rust and rust-std-wasm32-unknown-unknown.");
    process.exit(1);
  }
  const built = `${target}/wasm32-unknown-unknown/${values.debug ? "debug" : "release"}`;
  copyFileSync(`${built}/hedgerow_wasm.wasm`, `${dist}/${name}.wasm`);
}
