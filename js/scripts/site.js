// Builds the playground into site/, as static files. With --serve [--port N] it then serves them on
// loopback. It needs dist/, from `npm run build`.

import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { context } from "esbuild";

const { values } = parseArgs({ options: { serve: { type: "boolean" }, port: { type: "string", default: "8000" } } });
const root = fileURLToPath(new URL("..", import.meta.url));

rmSync(`${root}site`, { recursive: true, force: true });
const site = await context({
  absWorkingDir: root,
  entryPoints: {
    index: "playground/index.html",
    icon: "playground/icon.svg",
    style: "playground/style.css",
    main: "playground/main.ts",
    worker: "playground/worker/index.ts",
    interpreter: "dist/interpreter.wasm",
    compiler: "dist/compiler.wasm",
  },
  loader: { ".html": "copy", ".svg": "copy", ".wasm": "copy", ".policy": "text", ".jsonl": "text" },
  outdir: "site",
  bundle: true,
  format: "esm",
  minify: true,
});
await site.rebuild();
if (values.serve) {
  const { port } = await site.serve({ servedir: "site", host: "127.0.0.1", port: Number(values.port) });
  console.log(`The playground is at http://127.0.0.1:${port}/`);
} else {
  await site.dispose();
}
