import { isAbsolute, normalize } from "node:path";
import type { ObjectReader } from "../git/objects.ts";
import { localPath, type Repository } from "../git/repository.ts";
import { tryGit } from "../git/run.ts";
import { usageError } from "../model/errors.ts";
import { hashText } from "../model/names.ts";
import { memo } from "../system/memo.ts";
import { type Entry, Settings } from "./settings.ts";

export const MUCONFIG = ".muconfig";
const MAX_BYTES = 1024 * 1024;

/** The `.muconfig` in a commit or a tree. Empty if there is none. */
export async function readMuconfig(
  repo: Repository,
  objects: ObjectReader,
  treeish: string,
): Promise<Settings> {
  const blob = await objects.find(`${treeish}:${MUCONFIG}`);
  return blob ? parseMuconfig(repo, blob.content) : new Settings([]);
}

export async function parseMuconfig(repo: Repository, bytes: Uint8Array): Promise<Settings> {
  if (bytes.length > MAX_BYTES) throw badMuconfig("it is over the limit of 1 MB");
  const input = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  if (input.includes("\0")) throw badMuconfig("it is not UTF-8 text");
  refuseCommentsInCommands(input);
  // The file seldom changes, and each parse is a process. A commit and its target may need one each.
  const path = localPath(repo, "index", `${hashText(input) % 16}.muconfig`);
  return new Settings(await memo(path, input, () => askGit(repo, input)));
}

async function askGit(repo: Repository, input: string): Promise<Entry[]> {
  const args = ["config", "--no-includes", "--file", "-", "--list", "-z"];
  const { exitCode, stdout, stderr } = await tryGit(repo, args, { input });
  if (exitCode !== 0)
    throw badMuconfig(`${/line \d+/.exec(stderr)?.[0] ?? "it"} is not in git's config syntax`);
  const { entries } = Settings.parse(stdout.split("\0").filter(Boolean));
  return entries.filter(([key]) => key.startsWith("mu."));
}

function badMuconfig(problem: string) {
  return usageError("bad_muconfig", `Cannot use ${MUCONFIG}: ${problem}.`);
}

/** Git would drop the rest of `command = make; make test`, and the gate would pass on half. */
function refuseCommentsInCommands(text: string): void {
  const assignments =
    /^[ \t]*(?:\[[^\]\n]*\][ \t]*)?(command|setup)[ \t]*=((?:\\\r?\n|\\.|[^\n])*)/gim;
  for (const { 1: key, 2: value = "", index } of text.matchAll(assignments)) {
    const mark = /[;#]/.exec(value.replace(/\\./gs, "").replace(/"[^"]*"/g, ""))?.[0];
    if (!mark) continue;
    const line = text.slice(0, index).split("\n").length;
    throw badMuconfig(
      `the ${key} on line ${line} has an unquoted '${mark}', which git takes for a comment. ` +
        "Put the whole value in double quotes, or move the comment to its own line",
    );
  }
}

export interface WorkspaceSettings {
  setup: string | undefined;
  setupTimeoutMs: number;
  /** Untracked paths that a gate's worktree keeps between runs. */
  keep: string[];
  /** Ignored paths that are copied from the user's checkout. */
  copy: string[];
  /** The first port of slot 0. */
  firstPort: number;
}

/** Git config adds to the lists in `.muconfig`, and overrides its other values. */
export function workspaceSettings(muconfig: Settings, config: Settings): WorkspaceSettings {
  const both = new Settings([...muconfig.entries, ...config.entries]);
  const port = both.get("mu.workspace.port") ?? "20000";
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) {
    throw usageError(
      "bad_setting",
      `mu.workspace.port must be a port; got ${JSON.stringify(port)}.`,
    );
  }
  return {
    setup: both.get("mu.workspace.setup"),
    setupTimeoutMs: both.seconds("mu.workspace.timeout", 30 * 60) * 1000,
    keep: checkoutPaths(both, "mu.workspace.keep"),
    copy: checkoutPaths(both, "mu.workspace.copy"),
    firstPort: Number(port),
  };
}

/** A list of paths, by commas or repeats, that must lie inside the checkout. */
export function checkoutPaths(settings: Settings, key: string): string[] {
  const paths = settings.all(key).flatMap((value) => value.split(",").map((path) => path.trim()));
  const confined = paths.filter(Boolean).map((path) => {
    const clean = normalize(path).replace(/\/$/, "");
    const escapes = clean.split("/").some((part) => /^(\.\.?|\.git)$/i.test(part));
    if (!isAbsolute(path) && !path.startsWith("~") && !escapes) return clean;
    throw usageError(
      "bad_setting",
      `${key} must be a path inside the checkout; got ${JSON.stringify(path)}.`,
    );
  });
  return [...new Set(confined)];
}
