import { shellStep, step } from "../../model/command.ts";
import { conflictError } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import { tasksWithAttempts } from "../../model/queries.ts";
import { layersUnder } from "../../model/stack.ts";
import type { Footing, Work } from "../../model/task.ts";
import { someOf } from "../../model/text.ts";
import { workRef } from "../../store/format.ts";
import { namedCommits, newCommits } from "../../workspace/commits.ts";
import { findWorkspace, saveWorkspace, type Workspace } from "../../workspace/records.ts";
import { inspect, refuseIfUnderway } from "../../workspace/rescue.ts";
import type { Context } from "../context.ts";
import { pickerFor } from "../picker.ts";
import { refuseIfStray } from "../stray-work.ts";
import { type Assignment, lastSeenTarget } from "../workspace/task-base.ts";
import { isPlacedFor, withWorkspaceLock } from "../workspace/workspaces.ts";
import type { CloseRequest, CloseResult } from "./close.ts";
import { refuseDroppedAttempt, refuseUnpushedCommits } from "./close-checks.ts";
import { reviewIfRequired } from "./reviews.ts";

type Recorder = (work: Work | null) => Promise<CloseResult>;

/** Finds the task's commits, pins them, and only then records the close. */
export async function closeWithWork(
  context: Context,
  assignment: Assignment,
  workspace: Workspace | undefined,
  { commits: range, force }: CloseRequest,
  record: Recorder,
): Promise<CloseResult> {
  const { source, task } = assignment;
  const author = task.progress.owner?.name ?? (await context.actor());
  const pinAndRecord = async (work: Omit<Work, "author"> | null) => {
    if (work)
      await (await context.store.database()).refs.update({
        ref: workRef(work.head),
        to: work.head,
      });
    if (work) await reviewIfRequired(context, assignment);
    const borrowed = work ? borrowedWork(assignment, work) : [];
    return record(work && { ...work, builtOn: [...work.builtOn, ...borrowed], author });
  };

  if (range !== undefined || !workspace) {
    const layers = layersUnder(source.state, task);
    const builtOn = layers.map((layer) => ({ task: layer.task.id, head: layer.work.head }));
    return pinAndRecord({ ...(await namedCommits(context.repo, range ?? "")), builtOn });
  }
  const agent = { workstream: workspace.workstream, name: workspace.agent };
  return withWorkspaceLock(context, agent, async () => {
    const current = findWorkspace(context.repo, agent.workstream, agent.name) ?? workspace;
    const { position } = current;
    if (position?.task && !isPlacedFor(current, assignment)) {
      if (!force) refuseIfStray(context.repo, assignment);
      context.feedback.warn(
        `${agent.name}'s workspace has moved on to another task, so no commits are recorded.`,
      );
      return record(null);
    }
    const contents = await inspect(await context.store.database(), current);
    if (!position || !contents || current.leaving) throw unusable(current, assignment);
    refuseIfUnderway(current, contents);
    if (contents.edits.length > 0) throw dirty(current, contents.edits);

    const [picker, target] = await Promise.all([pickerFor(context), lastSeenTarget(context)]);
    const commits = await newCommits(contents.place, picker, position, contents.head, target);
    if (commits && task.reviews) {
      // They would land with nobody having reviewed them, or need a review without end.
      context.feedback.warn(
        `A review lands nothing, so the commits in ${agent.name}'s workspace are not recorded. To land them, add a task and close it with --commits ${commits.base}..${commits.head}`,
      );
      return record(null);
    }
    if (commits && !force) {
      await refuseUnpushedCommits(context, assignment, current, {
        head: contents.head,
        base: position.base,
        target,
      });
    }
    if (!commits && !force) refuseIfStray(context.repo, assignment);
    if (!commits && !force) refuseDroppedAttempt(assignment, current, position);
    if (!commits && !task.reviews) {
      context.feedback.warn(
        `${agent.name}'s workspace has no new commits, so nothing will land for ${task.name}.`,
      );
    }
    const result = await pinAndRecord(commits && { ...commits, builtOn: position.builtOn });
    if (result.changed)
      saveWorkspace(context.repo, { ...current, position: { ...position, saved: contents.head } });
    return result;
  });
}

/** Other tasks whose commits are among these. The work is built on them, and shares their fate. */
function borrowedWork({ source, task }: Assignment, work: Omit<Work, "author">): Footing[] {
  const known = [task.id, ...work.builtOn.map((footing) => footing.task)];
  const earlier = work.commits.slice(0, -1);
  return (earlier.length > 0 ? tasksWithAttempts(source.state) : []).flatMap(({ id, progress }) => {
    const head = earlier.findLast((commit) => progress.work?.commits.includes(commit));
    const isAbove = progress.work?.builtOn.some((footing) => footing.task === task.id);
    return head && !isAbove && !known.includes(id) ? { task: id, head } : [];
  });
}

function dirty({ agent, path }: Workspace, edits: string[]) {
  return conflictError(
    "workspace_dirty",
    `${agent}'s workspace has uncommitted changes: ${someOf(edits)}. Commit or remove them, then close again.`,
    shellStep("see them", "git", "-C", path, "status", "--short"),
  );
}

function unusable({ agent, workstream }: Workspace, { source, task }: Assignment) {
  return conflictError(
    "workspace_damaged",
    `${agent}'s workspace is missing or half made, so the commits of ${fullName(source, task)} cannot be read.`,
    step("make it again, rescuing its commits", "workspace refresh", `${workstream}/${agent}`),
  );
}
