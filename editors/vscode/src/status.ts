import * as vscode from "vscode";
import { SECTION } from "./settings";

export interface Status {
  uri: string;
  language: string;
  level: string;
  stage: string;
  busy: string | null;
  endpoint: string | null;
}

export type State = "starting" | "running" | "stopped";

/** Describes the document in the active editor. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Right, 100);
  private readonly documents = new Map<string, Status>();
  private state: State = "starting";
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(() => this.draw()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.documents.delete(uri.toString())),
  ];

  constructor(private readonly isChecked: (document: vscode.TextDocument) => boolean) {
    this.item.name = "Simplify";
  }

  setState(state: State): void {
    this.state = state;
    if (state !== "running") {
      this.documents.clear();
    }
    this.draw();
  }

  update(status: Status): void {
    this.documents.set(status.uri, status);
    this.draw();
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private draw(): void {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !this.isChecked(document)) {
      return this.item.hide();
    }
    const status = this.documents.get(`${document.uri}`);
    if (status) {
      const { language, level, stage, busy, endpoint } = status;
      const remote = endpoint && `$(cloud-upload) ${endpoint}`;
      const text = [language, level, stage, remote, busy].filter(Boolean).join(" · ");
      const sent = endpoint ? ` Your sentences are sent to ${endpoint}.` : "";
      const tooltip = `Simplify: language ${language}, ${level} level, ${stage} stage.`;
      this.show(
        busy ? "sync~spin" : "book",
        text,
        `${tooltip}${sent} Click to choose the level.`,
        "chooseLevel",
      );
    } else if (this.state === "stopped") {
      this.show("warning", "Simplify", "The server is not running. Click to start it.", "restart");
    } else if (this.state === "starting") {
      this.show("sync~spin", "Simplify", "Starting. Click to see the log.", "showLog");
    } else {
      this.item.hide();
    }
  }

  private show(icon: string, text: string, tooltip: string, command: string): void {
    Object.assign(this.item, {
      text: `$(${icon}) ${text}`,
      tooltip,
      command: `${SECTION}.${command}`,
    });
    this.item.show();
  }
}
