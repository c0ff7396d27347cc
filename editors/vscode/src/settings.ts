import * as vscode from "vscode";
import manifest from "../package.json";

export const SECTION = "lsp-simplify";

const SERVER_KEYS = Object.keys(manifest.contributes.configuration.properties)
  .map((name) => name.slice(SECTION.length + 1))
  .filter((key) => key !== "server_path");

export function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

/**
 * Only what has really been set, since a default would override the user's own simplify.toml.
 * VS Code itself withholds a workspace's value if the setting's scope is "machine", or if the
 * workspace is not trusted.
 */
export function serverSettings(): Record<string, unknown> {
  const entries = SERVER_KEYS.map((key) => {
    const found = configuration().inspect(key);
    return [key, combine(found?.globalValue, found?.workspaceValue)] as const;
  });
  return Object.fromEntries(entries.filter(([, value]) => (value ?? "") !== ""));
}

/** Lists of words add up, as they do in config files. */
function combine(user: unknown, workspace: unknown): unknown {
  if (Array.isArray(user) && Array.isArray(workspace)) {
    return [...user, ...workspace];
  }
  const tables = user instanceof Object && workspace instanceof Object;
  return tables ? { ...user, ...workspace } : (workspace ?? user);
}

export async function chooseLevel(): Promise<void> {
  const {
    enum: levels,
    enumItemLabels,
    enumDescriptions,
  } = manifest.contributes.configuration.properties["lsp-simplify.level"];
  const current = serverSettings().level ?? "";
  const items = levels.map((level, index) => ({
    level,
    label: enumItemLabels[index],
    description: level === current ? "current" : "",
    detail: enumDescriptions[index],
  }));
  const chosen = await vscode.window.showQuickPick(items, { title: "Who are you writing for?" });
  if (chosen) {
    // Write where the value in force is, or the choice would have no effect.
    const global = configuration().inspect("level")?.workspaceValue === undefined;
    await configuration().update("level", chosen.level || undefined, global);
  }
}
