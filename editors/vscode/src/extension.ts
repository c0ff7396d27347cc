import { mkdirSync } from "node:fs";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { connect, selector, sendSettings } from "./connection";
import { Installation } from "./installation";
import languages from "./languages.json";
import models from "./models.json";
import { inert, Programs } from "./programs";
import { openReport } from "./report";
import { chooseLevel, configuration, SECTION } from "./settings";
import { StatusBar } from "./status";

let client: LanguageClient | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Simplify", { log: true });
  const programs = new Programs(context.globalStorageUri.fsPath, log);
  mkdirSync(programs.home, { recursive: true });
  const installation = new Installation(programs);
  const bar = new StatusBar(isChecked);
  let starts: Promise<void> | undefined;
  let installing: Promise<void> | undefined;

  async function reporting(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) {
        const message = `Simplify: ${inert((error as Error).message)}`;
        void vscode.window.showErrorMessage(message, "Show Log").then((yes) => yes && log.show());
      }
    }
  }

  /** Starts wait for each other, so that there is never a second server. */
  function restart(): Promise<void> {
    return (starts = Promise.resolve(starts).then(() => reporting(start)));
  }

  async function start(): Promise<void> {
    await deactivate();
    bar.setState("stopped");
    const server = await installation.find();
    if (server) {
      client = connect(server, programs, bar);
      await client.start();
    } else if (!installing) {
      void reporting(offerToInstall);
    }
  }

  async function offerToInstall(): Promise<void> {
    const [verb, question] =
      installation.state === "outdated"
        ? ["Update", "Simplify needs to update its server."]
        : [
            "Install",
            "Simplify needs its server. Install it (500 MB) in an environment of its own?",
          ];
    const answer = await vscode.window.showInformationMessage(question, verb, "Set Its Path");
    if (answer === verb) {
      await (installing ??= installation.install().finally(() => (installing = undefined)));
      await restart();
    } else if (answer) {
      await vscode.commands.executeCommand(
        "workbench.action.openSettings",
        `${SECTION}.server_path`,
      );
    }
  }

  async function withServer(work: (server: string) => Promise<void>): Promise<void> {
    const server = await installation.find();
    await (server ? work(server) : offerToInstall());
  }

  async function downloadModel(server: string): Promise<void> {
    const model = await vscode.window.showQuickPick(models, { title: "Download a model" });
    if (!model) {
      return;
    }
    await programs.withProgress(`Getting the ${model.label} model`, async (run) => {
      if (model.stage === "llm") {
        await installation.addLlmRuntime(server, run);
      }
      await run(server, ["models", "pull", model.label]);
    });
    void vscode.window.showInformationMessage(`Simplify: the ${model.label} model is ready.`);
    await restart();
  }

  /** The server takes memory, so a window with no prose in it does without. */
  function startIfNeeded(): void {
    if (!starts && vscode.workspace.textDocuments.some(isChecked)) {
      void restart();
    }
  }

  function settingsChanged(event: vscode.ConfigurationChangeEvent): void {
    if (starts && event.affectsConfiguration(`${SECTION}.server_path`)) {
      void restart();
    } else if (event.affectsConfiguration(SECTION)) {
      startIfNeeded();
      void starts?.then(() => sendSettings(client));
    }
  }

  const commands: Record<string, (target?: vscode.Uri) => unknown> = {
    chooseLevel,
    downloadModel: () => withServer(downloadModel),
    openReport: (target) => withServer((server) => openReport(server, programs, target)),
    restart,
    showLog: () => log.show(),
  };
  context.subscriptions.push(
    log,
    bar,
    vscode.workspace.onDidOpenTextDocument(startIfNeeded),
    vscode.workspace.onDidChangeConfiguration(settingsChanged),
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`${SECTION}.${name}`, (target) =>
        reporting(() => command(target)),
      ),
    ),
  );
  startIfNeeded();
}

export async function deactivate(): Promise<void> {
  const last = client;
  client = undefined;
  if (last?.isRunning()) {
    await last.dispose();
  }
}

function isChecked(document: vscode.TextDocument): boolean {
  const ids = [...languages.prose, ...(configuration().get("comments") ? languages.code : [])];
  return vscode.languages.match(selector(ids), document) > 0;
}
