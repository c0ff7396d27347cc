// node check.mjs harper|retext FILE
// Prints the seconds from process start to the first result, then those for each check after an edit.
import { readFileSync } from "node:fs";

const checkers = {
  async harper() {
    const { LocalLinter } = await import("harper.js");
    const { binary } = await import("harper.js/binary");
    const linter = new LocalLinter({ binary });
    return (text) => linter.lint(text, { language: "markdown" });
  },
  async retext() {
    const { unified } = await import("unified");
    const processor = unified();
    for (const name of ["english", "simplify", "stringify"]) {
      processor.use((await import(`retext-${name}`)).default);
    }
    return (text) => processor.process(text);
  },
};

const check = await checkers[process.argv[2]]();
let text = readFileSync(process.argv[3], "utf8");
await check(text);
const first = performance.now();
console.log(first / 1000);
const at = text.indexOf(" the ", text.length / 2);
for (let round = 0; round < 20 && performance.now() - first < 1000; round++) {
  text = `${text.slice(0, at)}x${text.slice(at)}`;
  const started = performance.now();
  await check(text);
  console.log((performance.now() - started) / 1000);
}
