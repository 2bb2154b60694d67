import { type GitPlace, gitFailure, tryGit } from "./run.ts";

/** The commit that a revision names, or null. Users' text is safe here. */
export async function findCommit(place: GitPlace, revision: string): Promise<string | null> {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  const { exitCode, stdout } = await tryGit(place, args);
  return exitCode === 0 && /^\w+\n$/.test(stdout) ? stdout.trim() : null;
}

export async function isAncestor(place: GitPlace, older: string, newer: string): Promise<boolean> {
  const args = ["merge-base", "--is-ancestor", older, newer];
  const { exitCode, stderr } = await tryGit(place, args);
  if (exitCode > 1) throw gitFailure(args, stderr);
  return exitCode === 0;
}

export async function mergeBase(place: GitPlace, a: string, b: string): Promise<string | null> {
  return (await tryGit(place, ["merge-base", a, b])).stdout.trim() || null;
}
