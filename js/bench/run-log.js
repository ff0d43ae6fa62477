// What speed.js times: every record of a log, as an object. Usage: node run-log.js POLICY LOG

import { Policy, configure } from "hedgerow";

configure({ onWarning: () => undefined });
const [name, log = ""] = process.argv.slice(2);
for await (const record of (await Policy.load(name)).runLog(log)) {
  if (record.type === "error") throw new Error(record.message);
}
