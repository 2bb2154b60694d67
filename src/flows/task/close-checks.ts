import { findTarget } from "../../config/target.ts";
import { gitLines } from "../../git/run.ts";
import { shellStep, step } from "../../model/command.ts";
import { conflictError } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import { plural, shortId } from "../../model/text.ts";
import { findWorkspace, type Position, type Workspace } from "../../workspace/records.ts";
import { inspect } from "../../workspace/rescue.ts";
import type { Context } from "../context.ts";
import type { Assignment } from "../workspace/task-base.ts";
import { agentOf } from "./ownership.ts";

// A close that would ship less, or more, than its worker meant to.

const forcedClose = ({ source, task }: Assignment) =>
  step("or close it as it is", "task close", fullName(source, task), "--force");

/** As after `git cherry-pick --abort` in a workspace that was left at a conflict. */
export function refuseDroppedAttempt(
  assignment: Assignment,
  { agent, path }: Workspace,
  position: Position,
) {
  const { name, progress } = assignment.task;
  const wasCarried = position.conflicted || position.saved !== position.base;
  if (!progress.work || !wasCarried) return;
  throw conflictError(
    "attempt_dropped",
    `${agent}'s workspace has no commits, so closing ${name} would drop its earlier attempt.`,
    shellStep("bring that back", "git", "-C", path, "cherry-pick", ...progress.work.commits),
    forcedClose(assignment),
  );
}

/** A worker that rebases onto the user's own branch takes in what the user has not pushed. */
export async function refuseUnpushedCommits(
  context: Context,
  assignment: Assignment,
  { agent, path }: Workspace,
  range: { head: string; base: string; target: string },
): Promise<void> {
  const { remote, branch } = await findTarget(context.repo, await context.settings());
  if (!remote) return;
  const since = (tip: string) =>
    gitLines(context.repo, [
      "rev-list",
      "--ignore-missing",
      tip,
      `^${range.base}`,
      `^${range.target}`,
      "--",
    ]);
  const unpushed = new Set(await since(`refs/heads/${branch}`));
  if (unpushed.size === 0 || unpushed.has(range.head)) return;
  const taken = (await since(range.head)).filter((commit) => unpushed.has(commit));
  if (taken.length === 0) return;
  throw conflictError(
    "unpushed_commits",
    `${agent}'s workspace holds ${plural(taken.length, "unpushed commit")} of your own ${branch}, which would land with ${assignment.task.name}.`,
    shellStep("leave them out", "git", "-C", path, "rebase", "--onto", range.base, taken[0] ?? ""),
    forcedClose(assignment),
  );
}

/** A second close changes nothing, which is news to someone who has committed since the first. */
export async function warnOfLateCommits(
  context: Context,
  { source, task }: Assignment,
  range: string | undefined,
) {
  const agent = task.progress.owner && agentOf(source.workstream, task.progress.owner);
  const workspace = agent && findWorkspace(context.repo, agent.workstream, agent.name);
  let late = range;
  if (!late && workspace?.position?.task?.id === task.id) {
    const { base, saved } = workspace.position;
    const head = (await inspect(await context.store.database(), workspace))?.head ?? saved;
    if (head !== saved) late = `${shortId(base)}..${shortId(head)}`;
  }
  if (!late) return;
  const name = fullName(source, task);
  const mend = [step("", "task open", name), step("", "task close", name, "--commits", late)];
  context.feedback.warn(
    `${task.name} was closed before, so no commits were recorded now. To record them: ${mend.map(({ command }) => command).join(" && ")}`,
  );
}
