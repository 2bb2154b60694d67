import type { Target } from "../../config/target.ts";
import { proposalRef } from "../../gate/arrivals.ts";
import { branchBeside, deliver, presentTip } from "../../gate/deliver.ts";
import type { Repository } from "../../git/repository.ts";
import { isAncestor } from "../../git/revisions.ts";
import { tryGit } from "../../git/run.ts";
import { conflictError, usageError } from "../../model/errors.ts";
import type { Context } from "../context.ts";

export async function checkBranchName(
  repo: Repository,
  target: Target,
  branch: string,
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  if (branch.startsWith("-") || (await tryGit(repo, ["check-ref-format", ref])).exitCode !== 0) {
    throw usageError("bad_name", `${JSON.stringify(branch)} is not a valid branch name.`);
  }
  if (ref === target.ref) throw usageError("usage", `--branch ${branch} is the target itself.`);
}

/** Puts a gated commit on a branch beside the target, never by force. Gives the branch's tip. */
export async function propose(
  context: Context,
  target: Target,
  name: string,
  commit: string,
): Promise<string> {
  const { repo, feedback } = context;
  const [settings, { objects, refs }] = await Promise.all([
    context.settings(),
    context.store.database(),
  ]);
  const branch = branchBeside(target, name);
  const from = await presentTip(repo, settings, branch);
  const kept = async (tip: string) => {
    await refs.update({ ref: proposalRef(name), to: commit });
    return tip;
  };
  // A land that was killed after its push left the same tree there.
  if (from && (await objects.commit(from)).tree === (await objects.commit(commit)).tree)
    return kept(from);
  const isFree = !from || (await isAncestor(repo, from, commit));
  if (isFree && (await deliver(repo, settings, branch, { from, commit }, feedback.signal)))
    return kept(commit);
  throw conflictError(
    "branch_exists",
    `${branch.label} holds other commits. Delete it, or name another branch.`,
  );
}
