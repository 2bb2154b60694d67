import type { BatchBuilder, Refusal, Stacked } from "../../gate/batch.ts";
import { sift } from "../../gate/bisect.ts";
import { type Court, judge, ownVerdict, requireGates } from "../../gate/judge.ts";
import { type MissingTest, missingTests } from "../../gate/lost-tests.ts";
import { endOfOutput, logPath } from "../../gate/output.ts";
import { recordsOfTree } from "../../gate/verify.ts";
import type { GateRecord } from "../../model/gate.ts";
import type { Candidate } from "../../model/holds.ts";
import { someOf } from "../../model/text.ts";
import type { Reasoned } from "./land-queue.ts";

export interface Ejection extends Refusal {
  candidate: Candidate;
  ahead: Stacked[];
}

/** A gate's failure, with where its output is. */
export interface Failure {
  gate: string;
  reason: string;
  commit: string;
  log: string;
}

export interface Stop {
  cause: "red_target" | "lost_tests";
  message: string;
}

/** What the gates made of a batch. */
export interface Verdict {
  /** The last of these has passed every gate. */
  steps: Stacked[];
  ejected: Ejection[];
  held: Reasoned[];
  flaky: Failure[];
  missingTests: MissingTest[];
  /** Set if nothing may land, and no task is to blame. */
  stopped: Stop | null;
}

export const tasksOf = (steps: readonly Stacked[]): Candidate[] =>
  steps.flatMap(({ candidate }) => candidate ?? []);
export const namesOf = (steps: readonly Stacked[]): string[] =>
  tasksOf(steps).map(({ task }) => task.name);

/** The batch as it would be if every gate passed. */
export async function previewBatch(
  builder: BatchBuilder,
  candidates: Candidate[],
): Promise<Verdict> {
  const { steps, refused, waiting } = await builder.build(candidates);
  const held = waiting.map(({ candidate, reason }) => ({ name: candidate.task.name, reason }));
  return { steps, ejected: refused, held, flaky: [], missingTests: [], stopped: null };
}

/** Gates a batch, and bisects it if it fails. `onRun` is told of each gate run. */
export async function tryBatch(
  court: Court,
  builder: BatchBuilder,
  candidates: Candidate[],
  onRun: () => void,
): Promise<Verdict> {
  const { base } = builder;
  const without = (steps: readonly Stacked[]) =>
    candidates.filter((candidate) => !steps.some((step) => step.candidate === candidate));
  const whole = await previewBatch(builder, candidates);
  const top = whole.steps.at(-1) ?? base;
  if (top.tree !== base.tree) await requireGates(court, top.commit);

  const failures = new Map<string, GateRecord>();
  const sifted = await sift<Stacked>({
    base,
    async build(culprits) {
      const { steps } = await builder.build(without(culprits));
      // Work that the target has already needs no gate.
      return steps.at(-1)?.commit === base.commit ? [] : steps;
    },
    async recall({ commit, tree }) {
      const records = await recordsOfTree(court, tree);
      const results = (await court.rules.gatesFor(commit)).map(
        (gate) => ownVerdict(court, gate, records)?.result,
      );
      return results.includes("fail") ? false : results.includes(undefined) ? undefined : true;
    },
    async run({ commit, tree, candidate }, again) {
      onRun();
      const label = candidate ? `the batch up to ${candidate.task.name}` : "the target";
      const { failure } = await judge(court, commit, await court.rules.gatesFor(commit), {
        reuse: !again,
        label,
      });
      if (failure) failures.set(tree, failure);
      return !failure;
    },
  });

  const describe = ({ tree }: Stacked) => {
    const record = failures.get(tree) as GateRecord;
    const failure = {
      gate: record.gate,
      reason: record.reason ?? "",
      commit: record.commit,
      log: logPath(court.repo, record),
    };
    return {
      failure,
      reason: `fails gate ${record.gate} (${record.reason})`,
      evidence: endOfOutput(court.repo, record),
    };
  };
  const flaky = sifted.flaky.map((step) => describe(step).failure);
  const stop = (stopped: Stop, reason: string, missing: MissingTest[] = []): Verdict => {
    const held = candidates.map(({ task }) => ({ name: task.name, reason }));
    return { steps: [], ejected: [], held, flaky, missingTests: missing, stopped };
  };
  if (sifted.targetIsRed) {
    const { reason, evidence } = describe(base);
    const message = `The target ${reason} by itself, so no task is blamed. Mend it, or land the fix by name.\n${evidence}`;
    return stop({ cause: "red_target", message: message.trimEnd() }, "the target is red");
  }

  const rest = await previewBatch(builder, without(sifted.culprits.map(({ step }) => step)));
  const blame = (step: Stacked, ahead: Stacked[], why: Omit<Refusal, "kind">): Ejection[] =>
    tasksOf([step]).map((candidate) => ({ kind: "gate", candidate, ahead, ...why }));
  const culprits = sifted.culprits.flatMap(({ step, ahead }) => blame(step, ahead, describe(step)));
  const verdict = { ...rest, ejected: [...culprits, ...rest.ejected], flaky };
  const last = sifted.good.at(-1);
  if (!last) return verdict;

  const missing = await missingTests(court, base.commit, last.commit, tasksOf(rest.steps), onRun);
  const lost = missing.filter(({ removedBy }) => !removedBy).map(({ name }) => name);
  if (lost.length === 0) return { ...verdict, missingTests: missing };
  const reason = `loses tests in the merge that no task removed: ${someOf(lost, 20)}`;
  const stopped = stop(
    { cause: "lost_tests", message: `The batch ${reason}.` },
    "the batch loses tests",
    missing,
  );
  // Alone, a task has nobody else to share the blame with.
  return candidates.length > 1
    ? stopped
    : { ...stopped, held: [], stopped: null, ejected: blame(last, [], { reason }) };
}
