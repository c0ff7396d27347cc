import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import * as vscode from "vscode";

/** Runs one program to its end, with no shell. If it fails, its last line is the error. */
export type Run = (program: string, args: string[]) => Promise<void>;

export class Programs {
  /** `home` is every program's working folder, so that none can load code from a workspace. */
  constructor(
    readonly home: string,
    readonly log: vscode.LogOutputChannel,
  ) {}

  /** Shows what the programs print in a notification, from which they can be cancelled. */
  async withProgress(title: string, work: (run: Run) => Promise<void>): Promise<void> {
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    await vscode.window.withProgress(options, (progress, token) => {
      const cancel = new AbortController();
      token.onCancellationRequested(() => cancel.abort());
      const show = (line: string) => progress.report({ message: inert(line).slice(0, 80) });
      return work((program, args) => this.run(program, args, cancel.signal, show));
    });
  }

  private run(program: string, args: string[], signal: AbortSignal, show: (line: string) => void) {
    this.log.info([program, ...args].join(" "));
    const env = { ...process.env, PYTHONUTF8: "1" };
    const child = spawn(program, args, { cwd: this.home, env, signal, windowsHide: true });
    child.stdin.end();
    let complaint = "";
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        if (line.trim()) {
          this.log.info(line);
          show(line.trim());
          complaint = input === child.stderr ? line : complaint;
        }
      });
    }
    return new Promise<void>((resolve, reject) => {
      child.on("error", (error) => reject(signal.aborted ? new vscode.CancellationError() : error));
      child.on("close", (code) =>
        code === 0 ? resolve() : reject(new Error(complaint || `${program} failed.`)),
      );
    });
  }
}

/** A notification would turn `[text](command:...)`, say in the name of a file, into a link. */
export function inert(text: string): string {
  return text.replaceAll("](", "] (");
}
