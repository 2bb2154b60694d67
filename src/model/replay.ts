import { applyChange, type Change, wholeTask } from "./change.ts";
import { Draft } from "./draft.ts";
import type { Op } from "./op.ts";
import type { Plan } from "./plan.ts";
import { countTasks } from "./queries.ts";
import { ChangeReplay, type Deletions } from "./replay-change.ts";
import { holdsUnseen } from "./replay-values.ts";
import { isLive, type Life, type State } from "./state.ts";

type LifeChange = Extract<Change, { kind: "life" }>;

export interface Sides {
  /** Our unpublished ops, in order, without merges. */
  ours: readonly Op[];
  /** Their ops that we had not seen, without merges. */
  theirs: readonly Op[];
  /** Our state before this merge. */
  ourState: State;
}

const TORN_DOWN = "the workstream was torn down";

/**
 * The merge. `plan` starts from their state; each change of ours either takes effect in it or
 * becomes a conflict record. The table of rules is in docs/sync.md.
 */
export function replay(plan: Plan, { ours, theirs, ourState }: Sides): void {
  const upheld = new Set(ourState.conflicts().map(({ id }) => id));
  const deletions: Deletions = { theirs: new Map(), upheld, ourState };
  for (const change of theirs.flatMap(({ changes }) => changes)) {
    if (change.kind !== "task" || change.after) continue;
    deletions.theirs.set(change.id, change.before?.task.name);
  }
  for (const op of ours) replayOp(plan, op, deletions);
}

function replayOp(plan: Plan, op: Op, deletions: Deletions): void {
  const steps = op.changes.map((_, i) => new ChangeReplay(plan, op, i, deletions));
  const lifeStep = steps.find(({ change }) => change.kind === "life");
  const life = lifeStep?.change as LifeChange | undefined;

  if (lifeStep && life && life.after?.status !== "live") {
    const obstacle = isLive(plan.state) && teardownObstacle(plan.state, op, life);
    if (obstacle) {
      lifeStep.lose(`The teardown did not apply: ${obstacle}.`);
      return;
    }
    for (const step of steps) if (step !== lifeStep) step.run();
    if (isLive(plan.state)) lifeStep.take({ ...life, before: plan.state.workstream.life });
    return;
  }

  if (lifeStep && life) replayBeginning(plan.state.workstream.life, lifeStep, life);
  const now = plan.state.workstream.life;
  const isCurrent = now?.status === "live" && op.generation >= now.generation;
  for (const step of steps) {
    if (step === lifeStep) continue;
    // Conflict records outlive a teardown, and so does acknowledging them.
    if (isCurrent || step.change.kind === "conflict") step.run();
    else step.refuse(TORN_DOWN);
  }
}

/** An init, or the undo of a teardown. */
function replayBeginning(now: Life | null, step: ChangeReplay, change: LifeChange): void {
  const generation = change.after?.generation ?? 0;
  if (now?.status === "live" && now.generation <= generation) return;
  const undoesThisTeardown = now?.status === "torn-down" && now.group === change.before?.group;
  if (!now || now.generation < generation || undoesThisTeardown)
    step.take({ ...change, before: now });
  else step.refuse(TORN_DOWN);
}

/** A teardown applies whole or not at all, so it is tried on a copy first. */
function teardownObstacle(state: State, op: Op, { before }: LifeChange): string | undefined {
  if ((state.workstream.life?.generation ?? 0) > (before?.generation ?? 0)) {
    return "the workstream was made again";
  }
  const trial = new Draft(state);
  for (const change of op.changes) {
    if (change.kind !== "task" || !change.before) continue;
    const task = trial.task(change.id);
    if (!task) continue;
    if (holdsUnseen(wholeTask(trial, task), change.before)) return `${task.name} changed meanwhile`;
    applyChange(trial, change, op.at);
  }
  return countTasks(trial).total > 0 ? "tasks were added meanwhile" : undefined;
}
