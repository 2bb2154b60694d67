import { readActivity } from "../../crew/activity.ts";
import { type AgentStatus, isAtRest } from "../../crew/status.ts";
import { Watcher } from "../../system/watch.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";
import { requireAgent } from "./agents.ts";
import { Lookout } from "./watch.ts";

export interface AgentWaitRequest {
  agents: Located[];
  first?: boolean;
  /** Only a run after this many counts. Without it, an agent at rest has answered already. */
  afterRuns?: number | undefined;
  /** Zero waits for ever. */
  timeoutMs: number;
}

export type AgentOutcome = "done" | "empty" | "error" | "died" | "timeout" | "pending";

export interface Answer {
  status: AgentStatus;
  outcome: AgentOutcome;
}

export interface AgentsWaited {
  answers: Answer[];
  firing: Answer | null;
  timedOut: boolean;
}

/** A dialog that a hook or a person answers at once does not end a wait. */
const DIALOG_MS = 2000;

/** Ends early, with the agent `pending`, when only agents at a dialog are left to wait for. */
export async function waitForAgents(
  context: Context,
  request: AgentWaitRequest,
): Promise<AgentsWaited> {
  const deadline = request.timeoutMs ? Date.now() + request.timeoutMs : Number.POSITIVE_INFINITY;
  const agents = request.agents.map((agent) => requireAgent(context, agent));
  const directories = agents.map(({ directory }) => directory);
  const watcher = new Watcher(directories, context.feedback.signal);
  const lookout = new Lookout(context);
  const last = new Map<string, Answer>();
  const runsBefore = new Map(
    agents.map(({ directory }) => [directory, request.afterRuns ?? readActivity(directory).runs]),
  );
  try {
    for (;;) {
      for (const agent of agents) {
        const before = last.get(agent.directory);
        if (before && before.outcome !== "pending") continue;
        const closed = before && { ...before.status, state: "unknown" as const, dead: true };
        const status = (await lookout.look(agent)) ?? closed;
        if (status) last.set(agent.directory, { status, outcome: outcomeOf(status, request) });
      }
      const answers = [...last.values()];
      const pending = answers.filter(({ outcome }) => outcome === "pending");
      const ended = answers.filter((answer) => !pending.includes(answer));
      const stuck = pending.filter(
        ({ status }) =>
          status.state === "needs_permission" && Date.now() - status.since > DIALOG_MS,
      );
      const earliest = ended.toSorted((a, b) => a.status.since - b.status.since)[0];
      const firing = request.first ? (earliest ?? stuck[0] ?? null) : null;
      const isOver = firing !== null || pending.length === stuck.length;
      if (isOver || Date.now() >= deadline) {
        if (!isOver) for (const answer of pending) answer.outcome = "timeout";
        if (ended.some(({ status }) => status.dead))
          await (await import("./reap.ts")).reap(context);
        for (const answer of answers)
          warnOfFailures(context, answer, runsBefore.get(answer.status.agent.directory) ?? 0);
        return { answers, firing, timedOut: !isOver };
      }
      await watcher.wait(deadline - Date.now());
    }
  } finally {
    watcher.close();
  }
}

/** The errors of awaited runs that the answer itself does not show. */
function warnOfFailures({ feedback }: Context, { status, outcome }: Answer, afterRuns: number) {
  for (const { run, error } of status.failures) {
    if (run > afterRuns && !(outcome === "error" && run === status.runs))
      feedback.warn(`Run ${run} of ${status.agent.name} stopped on an error: ${error}`);
  }
}

function outcomeOf(status: AgentStatus, { afterRuns }: AgentWaitRequest): AgentOutcome {
  if (status.dead) return "died";
  if (!isAtRest(status) || status.runs <= (afterRuns ?? -1)) return "pending";
  if (status.lastError) return "error";
  return status.lastText ? "done" : "empty";
}
