import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { usageError } from "../model/errors.ts";
import { oneLine } from "../model/text.ts";
import { syncDirectory } from "../system/files.ts";
import { childProcess, type GitPlace, gitFailure, tryGit } from "./run.ts";

/** Commits by the full name of their ref. */
export type Refs = Map<string, string>;

export function parseRefs(lines: readonly string[]): Refs {
  return new Map(lines.map((line) => line.split(" ").reverse() as [string, string]));
}

/**
 * Writes a git bundle that needs nothing else, durably, and whole or not at all. `git bundle create`
 * would silently leave out a ref that moves while it runs.
 */
export function writeBundle(place: GitPlace, path: string, refs: Refs): void {
  const commits = [...refs.values()];
  const signature =
    commits[0]?.length === 64 ? "# v3 git bundle\n@object-format=sha256" : "# v2 git bundle";
  const heads = [...refs].map(([ref, commit]) => `${commit} ${ref}\n`).join("");
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  const fd = openSync(temporary, "w");
  try {
    writeFileSync(fd, `${signature}\n${heads}\n`);
    const args = ["pack-objects", "--revs", "--stdout", "--delta-base-offset", "--quiet"];
    const { status, stderr, error } = childProcess().spawnSync("git", args, {
      cwd: place.cwd,
      env: place.env,
      input: commits.map((commit) => `${commit}\n`).join(""),
      stdio: ["pipe", fd, "pipe"],
    });
    if (status !== 0)
      throw gitFailure(args, `${stderr ?? ""}` || (error?.message ?? "it was killed"));
    fsyncSync(fd);
    renameSync(temporary, path);
    syncDirectory(dirname(path));
  } finally {
    closeSync(fd);
    rmSync(temporary, { force: true });
  }
}

/** Git otherwise dies on a ref whose commit is lost, which is when a backup is needed. */
const PAST_BROKEN_REFS = { GIT_REF_PARANOIA: "0" };

/** Takes in a bundle's objects, and gives the refs that it names. It moves no ref. */
export async function unbundle(place: GitPlace, path: string): Promise<Refs> {
  const { exitCode, stdout, stderr } = await tryGit(place, ["bundle", "unbundle", path], {
    env: PAST_BROKEN_REFS,
  });
  if (exitCode === 0) return parseRefs(stdout.split("\n").filter(Boolean));
  throw usageError("bad_backup", `Could not read the backup: ${oneLine(stderr, 300)}`);
}

/** Throws unless the whole history of these commits is in the repository. */
export async function requireWhole(place: GitPlace, commits: readonly string[]): Promise<void> {
  const args = ["rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"];
  const input = commits.map((commit) => `${commit}\n`).join("");
  const { exitCode, stderr } = await tryGit(place, args, { input, env: PAST_BROKEN_REFS });
  if (exitCode !== 0)
    throw usageError("bad_backup", `The backup is not whole: ${oneLine(stderr, 300)}`);
}
