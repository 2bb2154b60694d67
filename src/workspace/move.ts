import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Committer, identityVariables, type Picker } from "../git/pick.ts";
import { tryPorcelain } from "../git/porcelain.ts";
import { type GitPlace, git, gitFailure, gitLines, NO_HOOKS } from "../git/run.ts";
import { checkOut } from "../git/worktrees.ts";
import type { Commits } from "./commits.ts";
import type { Contents } from "./rescue.ts";

export interface Moved {
  head: string;
  /** Files in which the carried commits conflict. A cherry-pick is then stopped there. */
  conflicts: string[];
}

/** Drops edits and untracked files, which must have been rescued. Ignored files stay. */
export async function discardEdits({ place, edits, underway }: Contents): Promise<void> {
  if (underway) await git(place, ["cherry-pick", "--quit"]);
  // Before the checkout, while the ignore rules are still those that the rescue went by.
  if (edits.length > 0) await git(place, ["clean", "--force", "-d", "--quiet"]);
}

/** What a git that was killed while we moved the workspace leaves behind. */
export function clearLeftoverLocks({ gitDir }: Contents): void {
  for (const name of ["index.lock", "HEAD.lock"]) rmSync(join(gitDir, name), { force: true });
}

/** Puts a worktree at `base`, with the carried commits on top. */
export async function moveTo(
  place: GitPlace,
  picker: Picker,
  committer: Committer,
  base: string,
  carried: Commits | null,
): Promise<Moved> {
  const picked =
    !carried || carried.base === base
      ? { head: carried?.head ?? base }
      : await picker.pick(base, carried.commits);
  await checkOut(place, "head" in picked ? picked.head : base);
  if ("head" in picked) return { head: picked.head, conflicts: [] };

  // The agent resolves the conflict with git's usual tools.
  const { GIT_COMMITTER_NAME, GIT_COMMITTER_EMAIL } = identityVariables(committer);
  const env = { ...place.env, GIT_COMMITTER_NAME, GIT_COMMITTER_EMAIL };
  const args = [
    ...NO_HOOKS,
    "cherry-pick",
    "--keep-redundant-commits",
    ...(carried?.commits ?? []),
  ];
  const { exitCode, stderr } = await tryPorcelain({ ...place, env }, args);
  if (exitCode > 1) throw gitFailure(args, stderr);
  const conflicts = exitCode === 0 ? [] : picked.conflicts;
  return { head: (await gitLines(place, ["rev-parse", "HEAD"]))[0] ?? base, conflicts };
}

/** Brings rescued edits back as edits. False if they no longer apply. */
export async function restoreEdits(place: GitPlace, picker: Picker, head: string, edits: string) {
  const merged = await picker.merge(head, `${edits}^`, edits);
  if ("conflicts" in merged) return false;
  await git(place, ["read-tree", "--reset", "-u", merged.tree]);
  await git(place, [...NO_HOOKS, "reset", "--quiet"]);
  return true;
}
