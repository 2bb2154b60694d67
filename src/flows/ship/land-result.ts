import type { Refusal } from "../../gate/batch.ts";
import type { MissingTest } from "../../gate/lost-tests.ts";
import type { Queue, Reasoned } from "./land-queue.ts";
import { type Failure, namesOf, type Stop, type Verdict } from "./land-trial.ts";

export interface Landing {
  workstream: string;
  target: string;
  /** Tasks that the target now has, and that this call marked so. Empty in a dry run. */
  landed: string[];
  /** The tasks that passed together, or in a dry run would be gated together. */
  batch: string[];
  ejected: (Reasoned & Pick<Refusal, "kind">)[];
  held: Reasoned[];
  /** What was pushed, to the target or to `branch`. */
  commit: string | null;
  branch: string | null;
  gateRuns: number;
  flaky: Failure[];
  missingTests: MissingTest[];
  outside: { name: string; paths: string[] }[];
  stopped: Stop | null;
  /** Another call would take up more tasks. */
  more: boolean;
}

export function nothingLanded(workstream: string, target: string): Landing {
  return {
    workstream,
    target,
    landed: [],
    batch: [],
    ejected: [],
    held: [],
    commit: null,
    branch: null,
    gateRuns: 0,
    flaky: [],
    missingTests: [],
    outside: [],
    stopped: null,
    more: false,
  };
}

/** Puts a round's verdict in place of the last round's. Only flaky gates add up. */
export function report(result: Landing, queue: Queue, verdict: Verdict): void {
  result.batch = namesOf(verdict.steps);
  result.held = [...verdict.held, ...queue.held];
  result.ejected = verdict.ejected.map(({ candidate, reason, kind }) => ({
    name: candidate.task.name,
    reason,
    kind,
  }));
  result.outside = verdict.steps.flatMap(({ candidate, outside: paths }) =>
    candidate && paths.length > 0 ? { name: candidate.task.name, paths } : [],
  );
  result.missingTests = verdict.missingTests;
  result.stopped = verdict.stopped;
  result.more = queue.more && !verdict.stopped;
  result.flaky.push(...verdict.flaky);
}
