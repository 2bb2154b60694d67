import type { Judgement } from "../../gate/judge.ts";
import { endOfOutput, logPath } from "../../gate/output.ts";
import type { Repository } from "../../git/repository.ts";
import { formatDuration } from "../../model/duration.ts";
import { plural } from "../../model/text.ts";
import type { Lines } from "../define.ts";
import { indent } from "../views/layout.ts";

export function judgementView(repo: Repository, { commit, tree, results, failure }: Judgement) {
  const gates = results.map(({ gate, record, reused }) => ({
    name: gate.name,
    result: record.result,
    reason: record.reason ?? null,
    durationMs: record.durationMs,
    overBudget: record.durationMs > (gate.budgetMs ?? Number.POSITIVE_INFINITY),
    tests: record.tests ?? null,
    reused,
    log: logPath(repo, record),
    output: record === failure ? endOfOutput(repo, record) : null,
  }));
  return { commit, tree, passed: !failure, gates };
}

export function judgementText({ gates }: ReturnType<typeof judgementView>): Lines {
  return gates.map(({ name, result, reason, durationMs, tests, reused, log, output }) => {
    if (result === "fail")
      return [`Gate ${name} failed (${reason}). Log: ${log}`, !!output && indent(output)];
    if (result === "retired") return `Gate ${name} is retired.`;
    const when = reused ? "earlier" : `in ${formatDuration(durationMs)}`;
    return `Gate ${name} passed ${when}${tests ? `, with ${plural(tests.passed, "test")}` : ""}.`;
  });
}
