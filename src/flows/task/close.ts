import { step } from "../../model/command.ts";
import { conflictError, usageError } from "../../model/errors.ts";
import { type Closed, close, reviewedTask } from "../../model/lifecycle.ts";
import { fullName, type NamedState } from "../../model/lookup.ts";
import { openBlockers } from "../../model/queries.ts";
import {
  isClosed,
  isScout,
  type Outcome,
  phaseOf,
  type Task,
  type Work,
} from "../../model/task.ts";
import type { Context } from "../context.ts";
import { readTask, type TaskInput } from "../scope.ts";
import { publish } from "../share/publish.ts";
import { refuseIfStray } from "../stray-work.ts";
import { warnIfOnBranch } from "./edit-plan.ts";
import { isOwnedElsewhere, ownersWorkspace } from "./ownership.ts";

export interface CloseRequest extends TaskInput {
  /** Undefined is `done`, or whatever a closed task already is. */
  outcome: Outcome | undefined;
  why?: string | undefined;
  evidence?: string | undefined;
  /** A range to record in place of the workspace's commits. */
  commits?: string | undefined;
  ifReady?: boolean;
  /** Close it as done even if that may ship less, or more, than its worker meant to. */
  force?: boolean;
}

export interface CloseResult extends Closed {
  source: NamedState;
  changed: boolean;
  /** With `ifReady`: the open blockers that kept it open. */
  waitingOn?: Task[];
}

/** Closes a task and publishes that. A second close publishes what a killed one did not. */
export async function closeTask(
  context: Context,
  request: CloseRequest,
): Promise<CloseResult & { published: boolean | null }> {
  const closed = await closeHere(context, request);
  if (closed.waitingOn) return { ...closed, published: null };
  const published = await publish(context, [closed.source.workstream]);
  if (published !== null && closed.changed) await requireStanding(context, closed);
  return { ...closed, published };
}

/** Publishing may have met another clone's change to the task, which then stands. */
async function requireStanding({ store }: Context, { source, task }: CloseResult): Promise<void> {
  const { state } = await store.read(source.workstream);
  const lost = state
    .conflicts()
    .find(
      ({ id, change }) =>
        id.startsWith(task.progress.stamp) && change.kind === "field" && change.id === task.id,
    );
  if (!lost) return;
  throw conflictError(
    "task_changed",
    `Another clone changed ${task.name} first, so it was not closed. Its commits are kept.`,
    step("see what was lost", "conflicts", lost.id, "-w", source.workstream),
  );
}

async function closeHere(context: Context, request: CloseRequest): Promise<CloseResult> {
  const { outcome = "done", why, commits } = request;
  const { version, task } = await readTask(context, request);
  const unchanged = (source: NamedState, now: Task) => ({
    source,
    task: now,
    unblocked: [],
    changed: false,
  });

  if (isClosed(task)) {
    if (request.outcome && outcome !== task.progress.substate) {
      context.feedback.warn(
        `${task.name} stays ${phaseOf(task)}. To close it another way, open it first.`,
      );
    }
    if (commits || task.progress.owner) {
      const { warnOfLateCommits } = await import("./close-checks.ts");
      await warnOfLateCommits(context, { source: version, task }, commits);
    }
    return unchanged(version, task);
  }
  if (outcome !== "done" && !why) throw usageError("usage", `--as ${outcome} needs --why.`);
  if (outcome !== "done" && commits)
    throw usageError("usage", "Only a task closed as done takes --commits.");
  const waitingOn = request.ifReady ? openBlockers(version.state, task) : [];
  if (waitingOn.length > 0) return { ...unchanged(version, task), waitingOn };

  const record = (work: Work | null): Promise<CloseResult> =>
    context.write(version.workstream, {
      intent: "task.close",
      apply(plan) {
        const now = plan.require(task.name);
        if (isClosed(now)) return unchanged(plan, now);
        if (now.progress.stamp !== task.progress.stamp) throw changedMeanwhile(plan, now);
        if (request.evidence) plan.note(now, { kind: "evidence", content: request.evidence });
        plan.summary = `close ${now.name} as ${outcome}`;
        return { ...close(plan, now, { outcome, why, work }), source: plan, changed: true };
      },
    });

  const reviewed = outcome === "rejected" && reviewedTask(version, task);
  if (reviewed) warnIfOnBranch(context, reviewed);
  if (outcome !== "done") return record(null);
  if (isScout(task) && !commits) {
    if (!request.evidence && !request.force) requireReport(version, task);
    return record(null);
  }
  const workspace = ownersWorkspace(context, version, task);
  if (workspace || commits) {
    const { closeWithWork } = await import("./close-work.ts");
    return closeWithWork(context, { source: version, task }, workspace, request, record);
  }
  if (isOwnedElsewhere(context, task) && !request.force) {
    throw conflictError(
      "task_owned",
      `${task.name} is owned by ${task.progress.owner?.name} in another clone, and its commits are there.`,
      step("close it without them", "task close", fullName(version, task), "--force"),
    );
  }
  if (!request.force) refuseIfStray(context.repo, { source: version, task });
  if (task.progress.work) {
    context.feedback.warn(
      `${task.name} has no workspace, so its earlier attempt (${task.progress.work.head}) is dropped.`,
    );
  }
  return record(null);
}

function requireReport(source: NamedState, task: Task): void {
  const { since } = task.progress;
  if (source.state.notes(task.id, 1).some(({ createdAt }) => createdAt >= since)) return;
  throw conflictError(
    "no_report",
    `${task.name} is a scout, and has no report yet.`,
    step("give it on stdin", "task close", fullName(source, task), "--evidence", "-"),
  );
}

function changedMeanwhile(source: NamedState, task: Task) {
  return conflictError(
    "task_changed",
    `${task.name} became ${phaseOf(task)} while it was being closed.`,
    step("see it", "task show", fullName(source, task)),
  );
}
