import { landsOnBranch, requiresReview } from "../../config/gates.ts";
import type { Arrivals } from "../../gate/arrivals.ts";
import type { Ledger } from "../../gate/verify.ts";
import { type Candidate, holdOn, landingQueue } from "../../model/holds.ts";
import { requireTask } from "../../model/lookup.ts";
import { phaseOf, unlandedWork } from "../../model/task.ts";
import type { Version } from "../../store/version.ts";

export interface Reasoned {
  name: string;
  reason: string;
}

export interface Arrived {
  candidate: Candidate;
  commit: string;
}

/** A workstream's done work, sorted by what can be done with it now. */
export interface Queue {
  /** The target has these already. */
  arrived: Arrived[];
  batch: Candidate[];
  held: Reasoned[];
  /** Some are held only because the batch is full. */
  more: boolean;
}

export interface Selection {
  /** Undefined is all that can land. */
  names: string[] | undefined;
  max: number;
  branch?: string | undefined;
}

export async function sortQueue(
  ledger: Ledger,
  arrivals: Arrivals,
  version: Version,
  { names, max, branch }: Selection,
): Promise<Queue> {
  const { state } = version;
  const queue: Queue = { arrived: [], batch: [], held: [], more: false };
  for (const task of (names ?? []).map((name) => requireTask(version, name))) {
    if (unlandedWork(task)) continue;
    const { substate, landed } = task.progress;
    const whyNotDone = substate !== "done" && `is ${phaseOf(task)}`;
    queue.held.push({
      name: task.name,
      reason: whyNotDone || (landed ? "has landed already" : "has no commits"),
    });
  }
  // Naming a task sends it to a branch again, as after a pull request that was closed.
  const resends = names && (branch !== undefined || landsOnBranch(await ledger.rules.policy()));
  const candidates = landingQueue(state);
  const holdOf = await holdsIn(ledger, arrivals, version, candidates);
  const heads = await Promise.all(candidates.map(({ work }) => ledger.objects.find(work.head)));
  const here = heads.flatMap((object) => object?.oid ?? []);
  const merged = await arrivals.inHistory(here);
  const [arrived, batched] = [new Set<string>(), new Set<string>()];

  const fixes = new Set<string>();

  for (const whole of candidates) {
    const candidate = { ...whole, needs: whole.needs.filter(({ id }) => !arrived.has(id)) };
    const { task, work, needs } = candidate;
    const isHere = here.includes(work.head);
    let commit = merged.has(work.head) ? work.head : undefined;
    if (await ledger.objects.find(work.base)) commit ??= await arrivals.byName(candidate);
    const absent = needs.find(({ id }) => !batched.has(id));
    const hold =
      (!isHere && "has commits that this clone lacks; run git mu sync") ||
      holdOf(candidate) ||
      (!resends && task.progress.branch && `waits on branch ${task.progress.branch}`) ||
      (absent && `needs ${absent.name} to land first`);
    // For work in the batch, its pick shows this at no further cost.
    if (
      !commit &&
      hold &&
      isHere &&
      needs.length === 0 &&
      (await arrivals.hasContent(work.base, work.head))
    ) {
      commit = ledger.rules.tip ?? undefined;
    }

    if (commit) {
      arrived.add(task.id);
      queue.arrived.push({ candidate, commit });
    } else if (names && !names.includes(task.name)) {
      // Not asked for.
    } else if (hold || (queue.batch.length >= max && !fixes.has(task.id))) {
      queue.more ||= !hold;
      queue.held.push({ name: task.name, reason: hold || "waits for the next batch" });
    } else {
      batched.add(task.id);
      for (const fix of candidate.fixes) fixes.add(fix.id);
      queue.batch.push(candidate);
    }
  }
  for (const each of queue.batch) each.fixes = each.fixes.filter(({ id }) => !arrived.has(id));
  return queue;
}

async function holdsIn(
  ledger: Ledger,
  arrivals: Arrivals,
  { state }: Version,
  candidates: Candidate[],
) {
  const reviewRequired = requiresReview(await ledger.rules.policy());
  // A task may have been deleted or opened again since it landed. Then only history can tell.
  const isInDoubt = candidates.some(({ work }) =>
    work.builtOn.some(({ task }) => !state.task(task)?.progress.work),
  );
  const marks = isInDoubt ? await arrivals.marksSince(null) : new Map();
  const rules = { reviewRequired, hasArrived: (head: string) => marks.has(head) };
  return (candidate: Candidate) => holdOn(state, candidate, rules);
}

/** Whether each of these is still done, at the same head, and free to land. */
export async function isStillLandable(
  ledger: Ledger,
  arrivals: Arrivals,
  version: Version,
  batch: Candidate[],
): Promise<boolean> {
  const now = landingQueue(version.state);
  const holdOf = await holdsIn(ledger, arrivals, version, now);
  return batch.every(({ task, work }) =>
    now.some((each) => each.task.id === task.id && each.work.head === work.head && !holdOf(each)),
  );
}
