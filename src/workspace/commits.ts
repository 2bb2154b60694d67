import type { Picker } from "../git/pick.ts";
import { isAncestor, mergeBase } from "../git/revisions.ts";
import { type GitPlace, git, gitLines } from "../git/run.ts";
import { shellStep } from "../model/command.ts";
import { conflictError, usageError } from "../model/errors.ts";
import type { Work } from "../model/task.ts";
import type { Position } from "./records.ts";

/** A straight run of commits. */
export type Commits = Pick<Work, "base" | "head" | "commits">;

interface Walked {
  commit: string;
  parents: string[];
}

async function walk(
  place: GitPlace,
  revisions: string[],
  filters: string[] = [],
): Promise<Walked[]> {
  const flags = [...filters, "--reverse", "--topo-order", "--parents", "--end-of-options"];
  const lines = await gitLines(place, ["rev-list", ...flags, ...revisions, "--"]);
  return lines
    .map((line) => line.split(" "))
    .map(([commit = "", ...parents]) => ({ commit, parents }));
}

/** Null unless each commit has one parent, which is the commit before it. */
function straight(walked: Walked[]): Commits | null {
  const base = walked[0]?.parents[0];
  const commits = walked.map(({ commit }) => commit);
  const isChain = walked.every(({ parents }, i) => parents.join() === (commits[i - 1] ?? base));
  return base && isChain ? { base, head: commits.at(-1) ?? base, commits } : null;
}

/**
 * The commits that a workspace has made since it was placed; null if none. A history that cannot
 * be picked commit by commit, because of a merge or a rewritten base, becomes one commit.
 */
export async function newCommits(
  place: GitPlace,
  picker: Picker,
  { base, builtOn, target: oldTarget }: Position,
  head: string,
  target: string,
): Promise<Commits | null> {
  const walked = await walk(place, [head, `^${base}`, `^${target}`]);
  const last = walked.at(-1);
  if (!last) return null;
  const run = straight(walked);
  // Rebased off its base, a stacked run holds copies of its blockers' commits.
  if (run && (builtOn.length === 0 || (await isAncestor(place, base, run.base)))) return run;

  const mergedTarget = (await mergeBase(place, head, target)) ?? oldTarget;
  const start = await picker.merge(mergedTarget, oldTarget, base);
  if ("conflicts" in start) {
    throw conflictError(
      "tangled_history",
      "The workspace's own commits cannot be told from those of the work that it was built on.",
      shellStep("rebase them onto where it began", "git", "-C", place.cwd, "rebase", base),
    );
  }
  const range = [`${base}...${head}`, `^${target}`];
  const withoutCopies = ["--cherry-pick", "--right-only"];
  const own = straight(await walk(place, range, withoutCopies));
  if (own?.head === head && (await git(place, ["rev-parse", `${own.base}^{tree}`])) === start.tree)
    return own;

  const parent =
    builtOn.length === 0
      ? mergedTarget
      : await picker.commitTree(start.tree, [mergedTarget], "Base\n");
  const messages = await git(place, [
    "log",
    "--reverse",
    "--no-merges",
    "--no-show-signature",
    "--format=%B",
    ...withoutCopies,
    ...range,
    "--",
  ]);
  const { message, author } = await picker.describe(last.commit);
  const squashed = await picker.commitTree(`${head}^{tree}`, [parent], messages || message, author);
  return { base: parent, head: squashed, commits: [squashed] };
}

/** The commits that a user named: `A..B`, or one commit. */
export async function namedCommits(place: GitPlace, range: string): Promise<Commits> {
  const refuse = (problem: string) =>
    usageError("bad_range", `--commits ${JSON.stringify(range)} ${problem}.`);
  const revision = /\.\.|\^[!-]/.test(range) ? range : `${range}^!`;
  const walked = await walk(place, [revision]).catch(() => {
    throw refuse("is not a commit or a range such as main..topic");
  });
  if (walked.length === 0) throw refuse("holds no commits");
  const run = straight(walked);
  if (!run) throw refuse("holds a merge or a first commit. Rebase it into a straight line first");
  return run;
}
