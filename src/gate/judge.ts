import { stripVTControlCharacters } from "node:util";
import { type WorkspaceSettings, workspaceSettings } from "../config/muconfig.ts";
import { Settings } from "../config/settings.ts";
import { shellStep, step } from "../model/command.ts";
import { formatDuration } from "../model/duration.ts";
import { gateError } from "../model/errors.ts";
import { countingPasses, type Gate, type GateRecord, standingFailures } from "../model/gate.ts";
import { shortId } from "../model/text.ts";
import { cloneId } from "../store/clone-id.ts";
import type { Database } from "../store/database.ts";
import { writeGateRecord } from "../store/gate-records.ts";
import { randomId } from "../system/ids.ts";
import type { Environment } from "../system/paths.ts";
import type { ShellResult } from "../system/shell.ts";
import { runDetails, saveOutput } from "./output.ts";
import { type Attempt, attemptGate, type Bench, howItEnded, whatChanged } from "./run.ts";
import { withoutSecrets } from "./secrets.ts";
import { signed } from "./signatures.ts";
import { commandHash, type Ledger, recordsOfGate, recordsOfTree, standingOf } from "./verify.ts";
import { withGateWorktree } from "./worktree.ts";

/** What running gates needs from the command that asks for it. */
export interface Court extends Ledger {
  database: Database;
  actor: string;
  /** Where this clone's gate worktrees live. */
  folder: string;
  /** Copies files into a worktree and runs `setup` there. */
  prepare(
    path: string,
    settings: WorkspaceSettings,
  ): Promise<{ env: Environment; failedSetup?: ShellResult }>;
  feedback: {
    warn(text: string): void;
    progress(text: string): void;
    signal?: AbortSignal | undefined;
  };
}

export interface GateResult {
  gate: Gate;
  record: GateRecord;
  reused: boolean;
}

export interface Judgement {
  commit: string;
  tree: string;
  /** Gates run until one fails. */
  results: GateResult[];
  failure: GateRecord | undefined;
}

export async function requireGates({ rules }: Ledger, commit: string | null): Promise<Gate[]> {
  const gates = await rules.gatesFor(commit);
  if (gates.length > 0) return gates;
  throw gateError(
    "no_gate",
    "There is no gate, so nothing can vouch for this work. The target needs a .muconfig that has one.",
    step("write one, then commit and push it", "init", "--gate", "npm test"),
  );
}

/** The record from this clone that settles a gate on a tree, if there is one. */
export function ownVerdict(ledger: Ledger, gate: Gate, all: GateRecord[]): GateRecord | undefined {
  const records = recordsOfGate(gate, all);
  const key = ledger.settings.get("mu.signingkey");
  const { status, record } = standingOf(gate, records);
  const retired = status === "retired" && record ? [record] : [];
  return [...standingFailures(records), ...countingPasses(gate, records), ...retired].findLast(
    (each) => {
      const details = runDetails(ledger.repo, each);
      return details && (!key || details.signingKey === key);
    },
  );
}

export interface JudgeOptions {
  /** Skips the gates that have passed on this tree in this clone. */
  reuse: boolean;
  /** What progress calls the commit. */
  label?: string;
}

/** Runs gates on a commit, and records each result. */
export async function judge(
  court: Court,
  commit: string,
  gates: Gate[],
  options: JudgeOptions,
): Promise<Judgement> {
  const { feedback } = court;
  const { tree } = await court.objects.commit(commit);
  const known = options.reuse ? await recordsOfTree(court, tree) : [];
  const results: GateResult[] = [];
  const pending = gates.filter((gate) => {
    const record = ownVerdict(court, gate, known);
    if (record && record.result !== "fail") results.push({ gate, record, reused: true });
    return !record || record.result === "fail";
  });

  if (pending.length > 0) {
    await withBench(court, commit, async (attempt) => {
      for (const gate of pending) {
        feedback.progress(`Gate ${gate.name} on ${options.label ?? shortId(commit)}`);
        // A failure that is recorded while we run is not one that this run answers.
        const earlier = standingFailures(recordsOfGate(gate, await recordsOfTree(court, tree)));
        const { problem, output, durationMs, tests } = await attempt(gate);
        const outcome = problem
          ? ({ result: "fail", reason: problem } as const)
          : ({ result: "pass", supersedes: earlier.map(({ id }) => id) } as const);
        const fields = { ...outcome, durationMs, tests: tests?.counts };
        const record = await recordRun(court, commit, gate, fields, output, tests?.names);
        results.push({ gate, record, reused: false });
        if (gate.budgetMs && durationMs > gate.budgetMs) {
          feedback.warn(
            `Gate ${gate.name} took ${formatDuration(durationMs)}, over its budget of ${formatDuration(gate.budgetMs)}.`,
          );
        }
        if (problem) return;
      }
    });
  }
  const failure = results.find(({ record }) => record.result === "fail")?.record;
  return { commit, tree, results, failure };
}

/** Sets a worktree up at a commit, and lends a function that runs a gate in it. */
export async function withBench<T>(
  court: Court,
  commit: string,
  action: (attempt: (gate: Gate) => Promise<Attempt>) => Promise<T>,
): Promise<T> {
  const { repo, rules, folder, feedback } = court;
  const own = workspaceSettings(await rules.muconfig(commit), court.settings);
  // A commit says how it is built, but not what it inherits or which of the user's files it gets.
  const targets = await rules.muconfig(rules.tip).catch(() => new Settings([]));
  const { keep, copy } = workspaceSettings(targets, court.settings);
  const settings = { ...own, keep, copy: targets.entries.length > 0 ? copy : own.copy };
  for (const path of own.copy.filter((each) => !settings.copy.includes(each))) {
    const { command } = shellStep("", "git", "config", "--add", "mu.workspace.copy", path);
    court.feedback.warn(`Gates get ${path} only once the target copies it, or after: ${command}`);
  }
  const onWait = () => feedback.progress("Waiting for other gates to finish");

  return withGateWorktree(
    repo,
    { folder, commit, keep, onWait, signal: feedback.signal },
    async (place) => {
      const { env, failedSetup } = await court.prepare(place.cwd, settings);
      const bench: Bench = { place, commit, env, signal: feedback.signal };
      const broken = failedSetup
        ? howItEnded(failedSetup)
        : own.setup && (await whatChanged(bench));
      return action(async (gate) => {
        const attempt = broken
          ? { problem: `setup: ${broken}`, output: failedSetup?.tail ?? "", durationMs: 0 }
          : await attemptGate(bench, gate);
        const commands = [gate.command, own.setup ?? ""];
        const sources = { env, commands, worktree: place.cwd, copied: settings.copy };
        return {
          ...attempt,
          output: withoutSecrets(stripVTControlCharacters(attempt.output), sources),
        };
      });
    },
  );
}

export async function recordRun(
  court: Court,
  commit: string,
  gate: Gate,
  fields: Pick<GateRecord, "result"> & Partial<GateRecord>,
  output = "",
  testNames?: string[],
): Promise<GateRecord> {
  const { repo, settings } = court;
  const record = signed(repo, settings, {
    id: randomId(),
    tree: (await court.objects.commit(commit)).tree,
    commit,
    gate: gate.name,
    commandHash: commandHash(gate),
    supersedes: [],
    durationMs: 0,
    at: Date.now(),
    actor: court.actor,
    clone: await cloneId(repo),
    platform: `${process.platform}-${process.arch}`,
    ...fields,
  });
  saveOutput(repo, record, output, { testNames, signingKey: settings.get("mu.signingkey") });
  await writeGateRecord(court.database, settings, record);
  return record;
}
