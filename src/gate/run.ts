import type { GitPlace } from "../git/run.ts";
import { formatDuration } from "../model/duration.ts";
import type { Gate } from "../model/gate.ts";
import { plural, someOf } from "../model/text.ts";
import type { Environment } from "../system/paths.ts";
import { runShell, type ShellResult } from "../system/shell.ts";
import type { TestReport } from "./junit.ts";
import { changedSince, removeReport } from "./worktree.ts";

/** A worktree that is at a commit, and ready for its gates. */
export interface Bench {
  place: GitPlace;
  commit: string;
  env: Environment;
  signal?: AbortSignal | undefined;
}

export interface Attempt {
  /** Undefined for a pass. It goes in the record, so it quotes nothing that the gate printed. */
  problem: string | undefined;
  output: string;
  durationMs: number;
  tests?: TestReport | undefined;
}

export function howItEnded({ timedOut, exitCode, durationMs }: ShellResult): string | undefined {
  if (timedOut) return `timed out after ${formatDuration(durationMs)}`;
  return exitCode === 0 ? undefined : `exit ${exitCode}`;
}

export async function whatChanged({ place, commit }: Bench): Promise<string | undefined> {
  const changed = await changedSince(place, commit);
  return changed.length > 0 ? `changed tracked files: ${someOf(changed, 3)}` : undefined;
}

/** Runs one gate, and records nothing. */
export async function attemptGate(bench: Bench, gate: Gate): Promise<Attempt> {
  const { place, env, signal } = bench;
  if (gate.report && !removeReport(place, gate.report)) {
    return {
      problem: "its report is behind a link that leaves the checkout",
      output: "",
      durationMs: 0,
    };
  }
  const options = {
    cwd: place.cwd,
    env: { ...env, MU_GATE: gate.name },
    timeoutMs: gate.timeoutMs,
    signal,
  };
  const result = await runShell(gate.command, options);
  const attempt = {
    problem: howItEnded(result) ?? (await whatChanged(bench)),
    output: result.tail,
    durationMs: result.durationMs,
  };
  if (!gate.report) return attempt;

  const tests = (await import("./junit.ts")).readReport(place.cwd, gate.report);
  if (typeof tests === "string") {
    const problem = attempt.problem ?? `no readable report at ${gate.report}`;
    return { ...attempt, problem, output: `${attempt.output}\n${gate.report}: ${tests}\n` };
  }
  const { passed, failed } = tests.counts;
  const verdict =
    failed > 0
      ? `its report has ${plural(failed, "failed test")}`
      : passed === 0
        ? "it ran no tests"
        : undefined;
  return { ...attempt, tests, problem: attempt.problem ?? verdict };
}
