// Builds lsp-simplify.vsix: the bundled client, and a wheel of the server in this checkout.
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const python = process.env.PYTHON ?? (process.platform === "win32" ? "py" : "python3");

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
copyFileSync("../../LICENSE", "dist/LICENSE.txt");
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir=dist", "../.."], {
  stdio: "inherit",
});
// VS Code's page for an extension shows images from HTTPS only, and would draw ours as broken.
writeFileSync("dist/README.md", readFileSync("README.md", "utf8").replace(/^!\[.*\s+/m, ""));
await createVSIX({
  readmePath: "dist/README.md",
  packagePath: "lsp-simplify.vsix",
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
  skipLicense: true,
});
