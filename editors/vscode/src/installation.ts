import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import which from "which";
import { Programs, Run } from "./programs";
import { configuration } from "./settings";

const PYTHONS = ["python3", "python", "py", "python3.13", "python3.12", "python3.11"];
const PYTHON_TEST = "import sys, ensurepip; sys.exit(sys.version_info < (3, 11))";
const NO_PYTHON =
  "Python 3.11 or later was not found. Install it from python.org " +
  "(on Debian or Ubuntu: sudo apt install python3-venv), then restart the editor.";

/** Finds the server, and keeps the environment that our own wheel is installed in. */
export class Installation {
  private readonly wheel: string;
  private readonly folder: string;
  /** Holds the wheel's hash. It is written last, so that a half-made environment has none. */
  private readonly receipt: string;

  constructor(private readonly programs: Programs) {
    const name = readdirSync(__dirname).find((file) => file.endsWith(".whl"))!;
    this.wheel = path.join(__dirname, name);
    this.folder = path.join(programs.home, "server");
    this.receipt = path.join(this.folder, "installed");
  }

  async find(): Promise<string | undefined> {
    const named = configuration().get<string>("server_path");
    if (named) {
      const found = await search(named.replace(/^~(?=[/\\])/, homedir()));
      if (!found) {
        throw new Error(`There is no program at ${named}. Correct lsp-simplify.server_path.`);
      }
      return found;
    }
    const found = await search("lsp-simplify");
    return found ?? (this.state === "current" ? this.program("lsp-simplify") : undefined);
  }

  get state(): "missing" | "outdated" | "current" {
    // Its Python is a link, which dangles once the user removes that version.
    if (!existsSync(this.receipt) || !existsSync(this.program("python"))) {
      return "missing";
    }
    return readFileSync(this.receipt, "utf8") === this.hash() ? "current" : "outdated";
  }

  async install(): Promise<void> {
    const python = await this.findPython();
    if (!python) {
      throw new Error(NO_PYTHON);
    }
    await this.programs.withProgress("Installing the Simplify server", async (run) => {
      // An update keeps the rest of the environment: the LLM runtime takes minutes to compile.
      if (this.state === "missing") {
        await run(python, ["-m", "venv", "--clear", this.folder]);
      } else {
        await this.pip(run, "--force-reinstall", "--no-deps", this.wheel);
      }
      await this.pip(run, `${this.wheel}[endpoint]`);
      writeFileSync(this.receipt, this.hash());
    });
  }

  /** An environment that the user made is theirs to change; the server tells them how. */
  async addLlmRuntime(server: string, run: Run): Promise<void> {
    if (server === this.program("lsp-simplify")) {
      await this.pip(run, `${this.wheel}[llm]`);
    }
  }

  private pip(run: Run, ...args: string[]): Promise<void> {
    const options = ["--no-input", "--disable-pip-version-check"];
    return run(this.program("python"), ["-m", "pip", "install", ...options, ...args]);
  }

  private hash(): string {
    return createHash("sha256").update(readFileSync(this.wheel)).digest("hex");
  }

  private program(name: string): string {
    const parts = process.platform === "win32" ? ["Scripts", `${name}.exe`] : ["bin", name];
    return path.join(this.folder, ...parts);
  }

  private async findPython(): Promise<string | undefined> {
    for (const name of PYTHONS) {
      try {
        await promisify(execFile)(name, ["-c", PYTHON_TEST], { cwd: this.programs.home });
        return name;
      } catch {
        this.programs.log.info(`${name} is missing, older than 3.11, or without venv.`);
      }
    }
  }
}

function search(program: string): Promise<string | null> {
  // pipx and uv install to ~/.local/bin, which an editor started from the desktop may not have.
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), `${homedir()}/.local/bin`];
  const absolute = folders.filter(path.isAbsolute).join(path.delimiter);
  return which(program, { nothrow: true, path: absolute });
}
