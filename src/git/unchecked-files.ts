// Files that git has been told not to look at, by assume-unchanged, skip-worktree or core.ignoreStat.
import { type GitPlace, git, gitLines } from "./run.ts";

/** For a command that writes the index, which would otherwise mark each file that it met. */
export const KEEP_CHECKING = ["-c", "core.ignoreStat=false"];

/** A forced checkout overwrites a file that is assumed unchanged, but never one that it skips. */
export async function uncheckedPaths(place: GitPlace, { skipped = true } = {}): Promise<string[]> {
  const tag = skipped ? /^[a-zS]/ : /^h/;
  const entries = await gitLines(place, ["ls-files", "-v", "-z"]);
  return entries.filter((entry) => tag.test(entry)).map((entry) => entry.slice(2));
}

/** Has git look at these files again. */
export async function checkAgain(place: GitPlace, paths: string[]): Promise<void> {
  const input = paths.map((path) => `${path}\0`).join("");
  for (const flag of paths.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : []) {
    await git(place, [...KEEP_CHECKING, "update-index", flag, "-z", "--stdin"], { input });
  }
}
