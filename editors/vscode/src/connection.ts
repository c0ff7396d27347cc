import * as lsp from "vscode-languageclient/node";
import languages from "./languages.json";
import { Programs } from "./programs";
import { SECTION, serverSettings } from "./settings";
import { StatusBar } from "./status";

// Not "git" and the like: the old side of a diff cannot be fixed.
const SCHEMES = ["file", "untitled", "vscode-notebook-cell", "vscode-scm"];

export function selector(ids: string[]) {
  return ids.flatMap((language) => SCHEMES.map((scheme) => ({ language, scheme })));
}

class Client extends lsp.LanguageClient {
  protected fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { simplifyStatus: true };
    // The status bar item shows work under way. With this too, it would be there twice.
    delete params.capabilities.window?.workDoneProgress;
  }
}

export function connect(server: string, programs: Programs, bar: StatusBar): lsp.LanguageClient {
  // Settings must arrive before any document, or the default stage would start its download.
  // As initializationOptions they would, but could never be unset again.
  let configured: Promise<void>;
  const client = new Client(
    SECTION,
    "Simplify",
    { command: server, args: ["serve"], options: { cwd: programs.home } },
    {
      documentSelector: selector([...languages.prose, ...languages.code]),
      outputChannel: programs.log,
      middleware: {
        didOpen: (document, next) => configured.then(() => next(document)),
        workspace: { configuration: ({ items }) => items.map(serverSettings) },
      },
    },
  );
  client.onNotification(`${SECTION}/status`, (status) => bar.update(status));
  client.onDidChangeState(({ newState }) => {
    const starting = newState === lsp.State.Starting;
    bar.setState(starting ? "starting" : newState === lsp.State.Running ? "running" : "stopped");
    configured = sendSettings(client);
  });
  return client;
}

export async function sendSettings(client?: lsp.LanguageClient): Promise<void> {
  if (client?.isRunning()) {
    const settings = { [SECTION]: serverSettings() };
    await client.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
  }
}
