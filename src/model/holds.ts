import { dependencyOrder } from "./cycles.ts";
import { blockersOf, openBlockers, reviewsOf, unlandedTasks } from "./queries.ts";
import { type Layer, layersUnder } from "./stack.ts";
import { type State, tasksById } from "./state.ts";
import { isClosed, phaseOf, type Task, unlandedWork } from "./task.ts";
import { someOf } from "./text.ts";

/** Done work that waits to land. */
export interface Candidate extends Layer {
  /** The unlanded tasks that must land before it or with it. */
  needs: Task[];
  /** The unlanded fixes for what its reviews found, without which it does not land. */
  fixes: Task[];
}

/** All of a workstream's unlanded work: oldest first, but each piece after what it needs. */
export function landingQueue(state: State): Candidate[] {
  const candidates = new Map<string, Candidate>();
  for (const task of unlandedTasks(state).tasks) {
    const work = unlandedWork(task);
    if (!work) continue;
    const footings = tasksById(
      state,
      work.builtOn.map((footing) => footing.task),
    );
    const under = [
      ...footings.filter(unlandedWork),
      ...layersUnder(state, task).map((layer) => layer.task),
    ];
    candidates.set(task.id, {
      task,
      work,
      needs: under,
      fixes: fixesFor(state, task).map((fix) => fix.task),
    });
  }
  const needs = (id: string) => candidates.get(id)?.needs.map((task) => task.id) ?? [];
  return dependencyOrder(candidates.keys(), needs).flatMap((id) => candidates.get(id) ?? []);
}

function fixesFor(state: State, reviewed: Task): Layer[] {
  const findings = reviewsOf(state, reviewed).flatMap((review) => blockersOf(state, review));
  return findings.flatMap((task) => {
    const work = unlandedWork(task);
    return work?.builtOn.some((footing) => footing.task === reviewed.id) ? { task, work } : [];
  });
}

export interface HoldRules {
  reviewRequired: boolean;
  /** Whether the target is known to have the work with this head. */
  hasArrived(head: string): boolean;
}

/** For the holds that the plan shows by itself. `land` knows of more. */
export const PLAN_ALONE: HoldRules = { reviewRequired: false, hasArrived: () => false };

/** Why done work may not land even if all that it needs does. Null if it may. */
export function holdOn(state: State, { task, work }: Layer, rules: HoldRules): string | null {
  const reviews = reviewsOf(state, task);
  if (rules.reviewRequired && reviews.length === 0) return "needs a review";
  for (const review of reviews) {
    const { substate, judged } = review.progress;
    if (!isClosed(review)) return `waits for review ${review.name}`;
    if (substate !== "done")
      return `its review ${review.name} is ${phaseOf(review)}; open or delete that`;
    if (judged !== work.head)
      return `its review ${review.name} judged other commits; open that again`;
    const findings = openBlockers(state, review).map(({ name }) => name);
    if (findings.length > 0)
      return `its review ${review.name} has open findings: ${someOf(findings)}`;
  }
  for (const fix of fixesFor(state, task)) {
    const hold = holdOn(state, fix, rules);
    if (hold) return `lands with its fix ${fix.task.name}, which ${hold}`;
  }
  for (const footing of work.builtOn) {
    const under = state.task(footing.task);
    const { substate, work: present } = under?.progress ?? {};
    if ((substate === "done" && present) || rules.hasArrived(footing.head)) continue;
    if (under && !isClosed(under)) return `is built on ${under.name}, which is ${phaseOf(under)}`;
    return `is built on ${under?.name ?? "a deleted task"}, which will not land; open it and do it again`;
  }
  const reworked = blockersOf(state, task).find((each) => !isClosed(each) && each.progress.work);
  return reworked ? `is blocked by ${reworked.name}, which is ${phaseOf(reworked)}` : null;
}
