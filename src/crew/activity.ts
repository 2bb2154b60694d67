import { join } from "node:path";
import { oneLine } from "../model/text.ts";
import { readText, writeAtomically } from "../system/files.ts";

export type AgentState = "busy" | "needs_input" | "needs_permission" | "unknown";

/** What an agent has said of itself, and what was last sent to it. */
export interface Activity {
  state: AgentState;
  since: number;
  /** Runs that have ended, and prompts that it has taken. Neither ever falls. */
  runs: number;
  prompts: number;
  /** Counts the contexts that it has begun. */
  contexts: number;
  lastText: string | null;
  lastError: string | null;
  /** The latest runs that ended in an error, since a queued prompt's run replaces `lastError`. */
  failures: { run: number; error: string }[];
  /** The CLI's name for its conversation, and the file in which it keeps that. */
  session: string | null;
  transcript: string | null;
  /** It has had its one nudge for this prompt. */
  nudged: boolean;
  sentAt: number | null;
  /** The orchestrator that sent the last prompt. */
  sender: string | null;
}

export type Report =
  | { event: "ready" | "prompt" | "dialog" | "working" }
  | { event: "end"; text?: string | undefined; error?: string | undefined };

const ANSWER_BYTES = 64 * 1024;
const FAILURES_KEPT = 10;

const UNREPORTED: Activity = {
  state: "unknown",
  since: 0,
  runs: 0,
  prompts: 0,
  contexts: 0,
  lastText: null,
  lastError: null,
  failures: [],
  session: null,
  transcript: null,
  nudged: false,
  sentAt: null,
  sender: null,
};

const pathIn = (directory: string) => join(directory, "activity.json");

export function readActivity(directory: string): Activity {
  try {
    return { ...UNREPORTED, ...JSON.parse(readText(pathIn(directory)) ?? "{}") };
  } catch {
    // It is not written durably, so a power cut can tear it. That ends the agent too.
    return UNREPORTED;
  }
}

export async function updateActivity(
  directory: string,
  change: (activity: Activity) => Partial<Activity>,
): Promise<Activity> {
  const { withLock } = await import("../system/lock.ts");
  return withLock(join(directory, "activity.lock"), () => {
    const before = readActivity(directory);
    const after = { ...before, ...change(before) };
    writeAtomically(pathIn(directory), JSON.stringify(after), { durable: false, mode: 0o600 });
    return after;
  });
}

export const isWorking = ({ state }: { state: AgentState }): boolean =>
  state === "busy" || state === "needs_permission";

/** What one report changes. */
export function effectOf(report: Report, activity: Activity): Partial<Activity> {
  const become = (state: AgentState) =>
    state === activity.state ? {} : { state, since: Date.now() };
  switch (report.event) {
    case "ready":
      return { ...become("needs_input"), contexts: activity.contexts + 1 };
    case "prompt":
      return { ...become("busy"), prompts: activity.prompts + 1, nudged: false };
    case "working":
      return become("busy");
    case "dialog":
      return become("needs_permission");
    case "end":
      return {
        state: "needs_input",
        since: Date.now(),
        runs: activity.runs + 1,
        lastText: capped(report.text),
        lastError: capped(report.error),
        failures: withFailure(activity, report.error),
      };
  }
}

function withFailure({ failures, runs }: Activity, error: string | undefined) {
  if (!error?.trim()) return failures;
  return [...failures, { run: runs + 1, error: oneLine(error, 400) }].slice(-FAILURES_KEPT);
}

export const report = (directory: string, what: Report, more: Partial<Activity> = {}) =>
  updateActivity(directory, (activity) => ({ ...effectOf(what, activity), ...more }));

/** A long answer loses its middle, since its verdict comes last. */
function capped(text: string | undefined): string | null {
  if (!text?.trim()) return null;
  const bytes = Buffer.from(text);
  if (bytes.length <= ANSWER_BYTES) return text;
  const half = ANSWER_BYTES / 2 - 16;
  return `${bytes.subarray(0, half)}\n[cut]\n${bytes.subarray(-half)}`;
}
