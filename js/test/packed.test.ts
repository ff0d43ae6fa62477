// The package as a user gets it: packed, and installed in another folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { commandRecords, inRepository, parseLines, scratchFolder } from "./support.js";

const [project, tools] = [scratchFolder(), inRepository("js/node_modules")];
const chats = join(process.env.SHARED ?? "", "data/chats");

function run(program: string, ...words: string[]): string {
  return execFileSync(program, words, { cwd: project, encoding: "utf8", maxBuffer: 1 << 30 });
}

function write(name: string, text: string): string {
  writeFileSync(join(project, name), text);
  return name;
}

write("package.json", '{"private": true, "type": "module"}');
const packed = run("npm", "pack", "--ignore-scripts", "--silent", inRepository("js")).trim();
run("npm", "install", "--offline", "--silent", "--no-audit", `./${packed}`);
cpSync(inRepository("examples"), join(project, "examples"), { recursive: true });

const runLog = write(
  "run-log.js",
  `import { Policy } from "hedgerow";
  const policy = await Policy.load(process.argv[2]);
  for await (const record of policy.runLog(process.argv[3])) console.log(JSON.stringify(record));`,
);

test("it depends on nothing, and runs the examples as the command does", () => {
  assert.deepEqual(readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith(".")), ["hedgerow"]);
  for (const name of ["clinic", "brokerage", "coding_agent"]) {
    const [policy, log] = [inRepository(`examples/${name}.policy`), inRepository(`examples/${name}.jsonl`)];
    assert.deepEqual(parseLines(run("node", runLog, policy, log)), commandRecords(policy, log), name);
  }
});

test("it gives the command's records on real chats", { skip: !existsSync(chats) && "there is no $SHARED/data" }, (context) => {
  let count = 0;
  for (const policy of ["std.general", "std.medical"]) {
    for (const name of readdirSync(chats).filter((it) => it.endsWith(".jsonl"))) {
      const expected = commandRecords(policy, join(chats, name));
      assert.deepEqual(parseLines(run("node", runLog, policy, join(chats, name))), expected, `${policy} on ${name}`);
      count += expected.length;
    }
  }
  assert.ok(count > 0);
  context.diagnostic(`${count} records are the same`);
});

test("the examples in its documentation run, and fit its types", () => {
  for (const name of ["ai", "@types"]) symlinkSync(join(tools, name), join(project, "node_modules", name));
  const model = `
    import { MockLanguageModelV4 } from "ai/test";
    const none = { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0, text: 0, reasoning: 0 };
    const yourModel = new MockLanguageModelV4({ doGenerate: {
      content: [{ type: "text", text: "Take 800 mg." }], warnings: [],
      finishReason: { unified: "stop", raw: "stop" }, usage: { inputTokens: none, outputTokens: none },
    } });\n`;
  const pages = ["docs/javascript.md", "js/README.md"].map((page) => readFileSync(inRepository(page), "utf8"));
  const files = Array.from(pages.join("\n").matchAll(/^```js\n([^]*?)^```/gm), ([, code = ""], index) => {
    const file = write(`example-${index}.js`, code.includes("yourModel") ? model + code : code);
    // What a line prints is in the comment at its end.
    const expected = Array.from(code.matchAll(/console\.log\(.*\); \/\/ (.*)/g), ([, printed]) => `${printed}\n`);
    assert.equal(run("node", file), expected.join(""));
    return file;
  });
  assert.ok(files.length > 3);
  const options = "--noEmit --checkJs --strict --skipLibCheck --module nodenext --target es2022 --types node";
  run(join(tools, ".bin/tsc"), ...options.split(" "), ...files);
});
