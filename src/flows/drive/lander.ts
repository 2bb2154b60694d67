import { asMuError } from "../../model/errors.ts";
import { holdOn, landingQueue, PLAN_ALONE } from "../../model/holds.ts";
import { countTasks, reviewsOf } from "../../model/queries.ts";
import type { State } from "../../model/state.ts";
import { knownCloneId } from "../../store/clone-id.ts";
import type { Context } from "../context.ts";
import { DEFAULT_BATCH, land } from "../ship/land.ts";
import type { Landing } from "../ship/land-result.ts";
import { anew } from "./launch.ts";
import { failedAgain, isPausing, isSpent, type Tries } from "./tries.ts";

const FRESH_MS = 5000;

/** Lands one batch after another, and only when the last would not simply be repeated. */
export class Lander {
  /** What the last call came to. */
  last: Landing | undefined;
  failure: Tries | undefined;
  gateRuns = 0;
  /** When the last landing ended, and how many finished tasks the target held by then. */
  private seen = { at: 0, finished: 0 };
  private tried: string | undefined;
  private max = DEFAULT_BATCH;

  constructor(
    private readonly context: Context,
    private readonly workstream: string,
  ) {}

  /** It failed in a way that may pass, and will try again. */
  get isPausing(): boolean {
    return isPausing(this.failure);
  }

  /** A landing has just looked at the target and nothing has landed since, so a claim need not fetch. */
  readonly isTargetFresh = (state: State): boolean =>
    Date.now() - this.seen.at < FRESH_MS && countFinished(state) === this.seen.finished;

  /** While it has workers to tend, a run leaves the work of other clones, and held work, alone. */
  isDue(state: State, isIdle: boolean): boolean {
    const queue = survey(state);
    if (queue.length === 0 || this.isPausing || signatureOf(state) === this.tried) return false;
    const here = knownCloneId(this.context.repo);
    const isOurs = (clone: string | null | undefined) => !clone || clone === here;
    return (
      isIdle ||
      queue.some(
        ({ task, hold }) =>
          !hold &&
          [task, ...reviewsOf(state, task)].some((each) => isOurs(each.progress.owner?.clone)),
      )
    );
  }

  async land(state: State): Promise<void> {
    const { workstream, max } = this;
    this.tried = signatureOf(state);
    try {
      const landing = await land(anew(this.context), { workstream, max });
      [this.last, this.failure] = [landing, undefined];
      this.seen = { at: Date.now(), finished: countFinished(state) + landing.landed.length };
      this.gateRuns += landing.gateRuns;
      this.max = nextBatchSize(landing);
      if (landing.more || (landing.stopped && this.max !== max && max !== 1))
        this.tried = undefined;
    } catch (thrown) {
      this.context.feedback.signal?.throwIfAborted();
      this.failure = failedAgain(this.failure, asMuError(thrown));
      if (!isSpent(this.failure)) this.tried = undefined;
    }
  }
}

/** The fix for a red target may be anywhere in the queue. Only a task alone is blamed for lost tests. */
function nextBatchSize({ stopped }: Landing): number {
  if (!stopped) return DEFAULT_BATCH;
  return stopped.cause === "red_target" ? Number.POSITIVE_INFINITY : 1;
}

function countFinished(state: State): number {
  const { closed, landable } = countTasks(state);
  return closed - landable;
}

const survey = (state: State) =>
  landingQueue(state).map((each) => ({ task: each.task, hold: holdOn(state, each, PLAN_ALONE) }));

const signatureOf = (state: State): string =>
  JSON.stringify(survey(state).map(({ task, hold }) => [task.progress.stamp, task.id, hold]));
