import { findCommit } from "../../git/revisions.ts";
import { gitLines, NO_HOOKS, tryGit } from "../../git/run.ts";
import { step } from "../../model/command.ts";
import { conflictError, notFound, usageError } from "../../model/errors.ts";
import { someOf } from "../../model/text.ts";
import { RESCUE_REFS } from "../../store/format.ts";
import type { Context } from "../context.ts";

/** Work that was pinned before its workspace was moved or removed. */
export interface Rescue {
  /** `<workstream>/<agent>/<short commit>` */
  name: string;
  ref: string;
  commit: string;
  at: number;
  subject: string;
}

/** Newest first. */
export async function listRescues({ repo }: Context, workstream?: string): Promise<Rescue[]> {
  const format = "--format=%(refname) %(objectname) %(committerdate:unix) %(subject)";
  const folder = workstream ? `${RESCUE_REFS}${workstream}/` : RESCUE_REFS;
  const lines = await gitLines(repo, ["for-each-ref", "--sort=-committerdate", format, folder]);
  return lines.map((line) => {
    const [ref = "", commit = "", seconds, ...words] = line.split(" ");
    const name = ref.slice(RESCUE_REFS.length);
    return { name, ref, commit, at: Number(seconds) * 1000, subject: words.join(" ") };
  });
}

/** By its name, its ref or the start of its commit. */
export async function requireRescue(context: Context, text: string): Promise<Rescue> {
  const [found, ...others] = (await listRescues(context)).filter(
    ({ name, ref, commit }) =>
      text === name || text === ref || (text.length >= 4 && commit.startsWith(text)),
  );
  const see = step("list what was rescued", "rescue list");
  if (!found) throw notFound("rescue_not_found", `No rescue ${JSON.stringify(text)}.`, see);
  if (others.length === 0) return found;
  const names = [found, ...others].map(({ name }) => name);
  throw usageError("ambiguous", `${text} could be any of ${someOf(names)}.`, see);
}

/** Puts rescued work on a new branch. No file changes, and no branch that exists is moved. */
export async function restoreRescue(context: Context, rescue: Rescue, named?: string) {
  const { repo } = context;
  const branch = named ?? `rescued/${rescue.name}`;
  if ((await findCommit(repo, `refs/heads/${branch}`)) === rescue.commit) return branch;
  const args = [...NO_HOOKS, "branch", "--no-track", "--", branch, rescue.commit];
  const { exitCode, stderr } = await tryGit(repo, args);
  if (exitCode === 0) return branch;
  const cause = stderr.split("\n")[0]?.replace(/^fatal: /, "");
  throw conflictError("bad_branch", `Could not make the branch: ${cause}`);
}

export async function dropRescues({ store }: Context, rescues: Rescue[]): Promise<void> {
  const removals = rescues.map(({ ref }) => ({ ref, to: null }));
  await (await store.database()).refs.update(...removals);
}
