import { mkdtemp, readFile, rm } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { Programs } from "./programs";
import { SECTION, serverSettings } from "./settings";

// The page would follow the system's theme, not the editor's.
const THEME = `<style>
  :root:has(.vscode-dark, .vscode-high-contrast) { color-scheme: dark; }
  :root:has(.vscode-light, .vscode-high-contrast-light) { color-scheme: light; }
  body { padding: 0; }
</style>`;

/** Reports on a file or folder from the Explorer, else the active file, else the workspace. */
export async function openReport(server: string, programs: Programs, chosen?: vscode.Uri) {
  const target = chosen ?? vscode.window.activeTextEditor?.document.uri;
  const targets = target ? [target] : (vscode.workspace.workspaceFolders ?? []).map((f) => f.uri);
  if (!targets.length || targets.some((uri) => uri.scheme !== "file")) {
    throw new Error("A report is made from saved files. Save this one, or open a folder.");
  }
  const unsaved = vscode.workspace.textDocuments.find(
    (d) => d.isDirty && `${d.uri}` === `${target}`,
  );
  if (unsaved) {
    const question = "The report is made from the saved file. Save your changes first?";
    const answer = await vscode.window.showInformationMessage(question, { modal: true }, "Save");
    if (!answer || !(await unsaved.save())) {
      return;
    }
  }
  const folder = await mkdtemp(path.join(programs.home, "report-"));
  try {
    const page = path.join(folder, "report.html");
    const args = [
      "report",
      ...targets.map((uri) => uri.fsPath),
      "--output",
      page,
      `--editor-settings=${JSON.stringify(serverSettings())}`,
    ];
    await programs.withProgress("Making the report", (run) => run(server, args));
    const panel = vscode.window.createWebviewPanel(
      `${SECTION}.report`,
      `Report: ${path.basename(targets[0].fsPath)}`,
      vscode.ViewColumn.Beside,
      { enableScripts: true, enableFindWidget: true, localResourceRoots: [] },
    );
    panel.webview.html = (await readFile(page, "utf8")).replace("<head>", `<head>${THEME}`);
  } finally {
    await rm(folder, { recursive: true }); // The page holds the user's text.
  }
}
