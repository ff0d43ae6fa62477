// The modules' sizes, and the package's speed as a ratio to the command's in the same run.
// Usage: HEDGEROW=BINARY node bench/speed.js CHATS [COPIES], where CHATS is a folder of JSONL logs.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const ROUNDS = 3;

const at = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));
const [chats, copies = "100"] = process.argv.slice(2);
if (!chats) throw new Error("name a folder of JSONL conversations");
const hedgerow = process.env.HEDGEROW ?? "hedgerow";

/**
 * The CPU seconds of a whole process, user and system, on all its threads.
 * @param {string[]} words
 */
function secondsOf(...words) {
  const script = 'TIMEFORMAT="%U %S"; { time "$@" &>/dev/null; } 2>&1';
  const times = execFileSync("bash", ["-c", script, "-", ...words], { encoding: "utf8", env: { ...process.env, LC_ALL: "C" } });
  return times.split(" ").reduce((sum, time) => sum + Number(time), 0);
}

console.log("| Module | Size | Gzipped |\n|---|---|---|");
for (const name of ["interpreter", "compiler"]) {
  const bytes = readFileSync(at(`../dist/${name}.wasm`));
  console.log(`| ${name} | ${(bytes.length / 1e3).toFixed(0)} kB | ${(gzipSync(bytes, { level: 9 }).length / 1e3).toFixed(0)} kB |`);
}

const scratch = mkdtempSync(join(tmpdir(), "hedgerow-bench-"));
try {
  const [log, built] = [join(scratch, "chats.jsonl"), join(scratch, "bench.json")];
  const once = readdirSync(chats).flatMap((name) => (name.endsWith(".jsonl") ? [readFileSync(join(chats, name), "utf8")] : []));
  const contents = Buffer.from(once.join("\n").repeat(Number(copies)));
  writeFileSync(log, contents);
  execFileSync(hedgerow, ["build", at("../../benches/speed/bench.policy"), "-o", scratch], { stdio: "ignore" });

  console.log(`\n| ${(contents.length / 1e6).toFixed(0)} MB of chats | The command | Node ${process.version} | Ratio |\n|---|---|---|---|`);
  for (const [title, policy] of /** @type {const} */ ([["bench.policy", built], ["std.general", "std.general"]])) {
    let [native, wasm] = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      native = Math.min(native, secondsOf(hedgerow, "run", "-p", policy, "--format", "jsonl", "--jobs", "1", log));
      wasm = Math.min(wasm, secondsOf(process.execPath, at("run-log.js"), policy, log));
    }
    console.log(`| \`${title}\` | ${native.toFixed(2)} s | ${wasm.toFixed(2)} s | ${(wasm / native).toFixed(2)} × |`);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
