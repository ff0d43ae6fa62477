// Writes the playground's picture for the documentation. It is no test: `npm run screenshot`.

import { expectTexts, stop, visit } from "./browser.js";
import { inRepository } from "./support.js";

const page = await visit(undefined, { viewport: { width: 1360, height: 860 }, deviceScaleFactor: 1.5 });
await expectTexts(page, ".turns .badge", ["refused", "hedged"]);
await page.screenshot({ path: inRepository("docs/images/playground.png") });
await stop();
