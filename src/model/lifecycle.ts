import { step } from "./command.ts";
import { conflictError } from "./errors.ts";
import { fullName, type NamedState } from "./lookup.ts";
import { firstFreeName, withSuffix } from "./names.ts";
import type { Plan } from "./plan.ts";
import { dependentsOf, isReady, openBlockers, reviewsOf } from "./queries.ts";
import {
  isClosed,
  type Outcome,
  type Owner,
  phaseOf,
  type Substate,
  type Task,
  type Work,
} from "./task.ts";
import { oneLine, someOf } from "./text.ts";

const REVIEW_DAYS = 0.1;

/** The verb that makes a task `OPEN/todo` from each other substate. */
function wayBack(substate: Substate): string {
  const verbs: Partial<Record<Substate, string>> = {
    active: "task release",
    parked: "task unpark",
    triage: "task accept",
  };
  return verbs[substate] ?? "task open";
}

function wrongPhase(source: NamedState, task: Task, action: string) {
  const { substate, owner } = task.progress;
  const name = fullName(source, task);
  const owned = substate === "active";
  return conflictError(
    owned ? "task_owned" : "wrong_state",
    `Cannot ${action} ${task.name}: it is ${owned && owner ? `owned by ${owner.name}` : phaseOf(task)}.`,
    substate === "todo" || (owned && action === "claim")
      ? step("see it", "task show", name)
      : step("make it OPEN/todo", wayBack(substate), name),
  );
}

export function reviewedTask({ state }: NamedState, review: Task): Task | undefined {
  return review.reviews ? state.task(review.reviews) : undefined;
}

export function reviewsOwnWork(source: NamedState, task: Task, agent: string): boolean {
  const progress = reviewedTask(source, task)?.progress;
  return (progress?.work?.author ?? progress?.owner?.name) === agent;
}

/** `force` takes a task that is owned or blocked. Nothing lets an author review their own work. */
export function checkClaim(source: NamedState, task: Task, agent: string, force: boolean): void {
  if (isClosed(task) || (task.progress.substate !== "todo" && !force)) {
    throw wrongPhase(source, task, "claim");
  }
  const waiting = force ? [] : openBlockers(source.state, task).map(({ name }) => name);
  if (waiting.length > 0) {
    throw conflictError(
      "task_blocked",
      `Cannot claim ${task.name}: it is blocked by ${someOf(waiting)}.`,
      step("see what is ready", "task next", "-w", source.workstream),
    );
  }
  refuseOwnReview(source, task, agent, "claim");
}

function refuseOwnReview(source: NamedState, task: Task, agent: string, action: string): void {
  if (!reviewsOwnWork(source, task, agent)) return;
  throw conflictError(
    "own_review",
    `Cannot ${action} ${task.name}: it reviews ${agent}'s own work.`,
    step("give it to another agent", "task claim", fullName(source, task), "--for", "reviewer"),
  );
}

/** Gives a task a review, unless it has one. */
export function ensureReview(plan: Plan, task: Task): Task | undefined {
  if (reviewsOf(plan.state, task).length > 0) return undefined;
  return plan.add({
    name: firstFreeName(withSuffix(task.name, "review"), (name) => !!plan.state.idOf(name)),
    title: `Review: ${oneLine(task.title, 200)}`,
    impact: task.impact,
    effortDays: Math.min(task.effortDays, REVIEW_DAYS),
    reviews: task.id,
    blockedBy: [task.id],
  });
}

export function claim(plan: Plan, task: Task, owner: Owner, force = false): Task {
  checkClaim(plan, task, owner.name, force);
  const judged = reviewedTask(plan, task)?.progress.work?.head ?? null;
  return plan.advance(task, { substate: "active", owner, judged });
}

/** Makes the task `OPEN/todo` and unowned. Unlanded work stays, as the next claim's start. */
export function reopen(plan: Plan, task: Task): Task {
  const { landed, work } = plan.current(task).progress;
  const fresh = { owner: null, branch: null, landed: null };
  return plan.advance(task, { substate: "todo", work: landed ? null : work, ...fresh });
}

/** Reopens a task whose work was rejected, failed a gate or met a conflict. */
export function sendBack(plan: Plan, task: Task, evidence: string): Task {
  plan.note(task, { kind: "sent-back", content: evidence });
  return reopen(plan, task);
}

/** Moves a task between the substates that have no owner. One already there is left alone. */
export function move(plan: Plan, task: Task, action: string, from: Substate[], to: Substate): Task {
  if (task.progress.substate === to) return task;
  const { substate, owner } = task.progress;
  const isActors =
    substate === "active" && owner?.name === plan.op.actor && owner.clone === plan.op.clone;
  if (!from.includes(substate) && !(isActors && to === "parked"))
    throw wrongPhase(plan, task, action);
  return to === "todo" ? reopen(plan, task) : plan.advance(task, { substate: to, owner: null });
}

export interface Closing {
  outcome: Outcome;
  why?: string | undefined;
  /** What a done task made. It replaces any earlier attempt. */
  work: Work | null;
}

export interface Closed {
  task: Task;
  unblocked: Task[];
  /** The task that a rejecting review sent back. */
  sentBack?: Task;
}

export function close(plan: Plan, task: Task, { outcome, why, work }: Closing): Closed {
  if (why) plan.note(task, { kind: outcome, content: why });
  const reviewed = reviewedTask(plan, task);
  const present = reviewed?.progress.work;
  const head = present?.head ?? null;
  // A claimed review judged the head that it was given, even if the work has moved on since.
  const judged = task.progress.substate === "active" ? task.progress.judged : head;
  const verdict = present?.head === judged && {
    verdictOn: { base: present.base, head: present.head },
  };
  // An author cannot approve by skipping the claim.
  if (outcome === "done" && task.progress.substate !== "active") {
    refuseOwnReview(plan, task, plan.op.actor, "close");
  }

  if (reviewed && outcome === "rejected") {
    const stands = reviewed.progress.substate === "done" && judged === head;
    const review = plan.advance(reopen(plan, task), { judged, ...verdict });
    const evidence = `Rejected by ${task.name}: ${why}`;
    if (stands)
      return { task: review, unblocked: [], sentBack: sendBack(plan, reviewed, evidence) };
    plan.note(reviewed, { kind: "rejected", content: evidence });
    return { task: review, unblocked: [] };
  }

  if (reviewed && outcome === "done" && judged !== head) {
    plan.note(task, {
      content: `${reviewed.name} changed during this review, so it is open again.`,
    });
    return { task: reopen(plan, task), unblocked: [] };
  }

  const closed = plan.advance(task, {
    substate: outcome,
    judged,
    ...(outcome === "done" && verdict),
    work: outcome === "done" ? work : task.progress.work,
  });
  for (const review of outcome === "done" ? reviewsOf(plan.state, closed) : []) {
    const { substate, judged } = review.progress;
    if (substate === "done" && judged !== (work?.head ?? null)) reopen(plan, review);
  }
  const unblocked = dependentsOf(plan.state, closed).filter((other) => isReady(plan.state, other));
  return { task: closed, unblocked };
}
