import { isWorking } from "../../crew/activity.ts";
import { findAgent } from "../../crew/records.ts";
import { type AgentStatus, isAtRest, quickStatus } from "../../crew/status.ts";
import { activeTasks } from "../../model/dispatch.ts";
import type { NamedState } from "../../model/lookup.ts";
import type { Task } from "../../model/task.ts";
import type { Context } from "../context.ts";
import { agentOf, isOwnedElsewhere, isOwnedHere } from "../task/ownership.ts";
import type { Seat } from "./seats.ts";

/** A task in progress, by what can be known of its owner from this clone. */
export interface Claim {
  task: Task;
  /** `unattended` is a claim of this clone with no process behind it, such as a person's. */
  standing: "working" | "stalled" | "dead" | "elsewhere" | "unattended";
  status?: AgentStatus;
}

export function surveyClaims(
  context: Context,
  source: NamedState,
  seats: readonly Seat[],
  stuckAfterMs: number,
): Claim[] {
  return activeTasks(source.state).map((task) => {
    const { owner, since } = task.progress;
    if (isOwnedElsewhere(context, task)) return { task, standing: "elsewhere" };
    if (!owner || !isOwnedHere(context, task)) return { task, standing: "unattended" };
    if (seats.some((seat) => seat.task === task.id)) return { task, standing: "working" };
    const { workstream, name } = agentOf(source.workstream, owner);
    const agent = findAgent(context.repo, workstream, name);
    if (!agent?.pane) return { task, standing: "unattended" };
    const status = quickStatus(agent);
    if (status.dead) return { task, standing: "dead", status };
    const waits = isAtRest(status) || status.state === "needs_permission";
    const waited = Date.now() - Math.max(status.since, status.sentAt ?? 0, since);
    return { task, standing: waits && waited >= stuckAfterMs ? "stalled" : "working", status };
  });
}

const WINDING_DOWN_MS = 60_000;

/**
 * Agents that have closed a task and are still ending their turn. Waiting for one costs less than
 * spawning another, but one that goes on and on is left out of the pool.
 */
export class WindingDown {
  private readonly since = new Map<string, number>();

  among(agents: readonly AgentStatus[], engaged: ReadonlySet<string>): number {
    return agents.filter((status) => {
      const { name } = status.agent;
      if (engaged.has(name)) this.since.set(name, Date.now());
      const isRecent = Date.now() - (this.since.get(name) ?? status.sentAt ?? 0) < WINDING_DOWN_MS;
      return !engaged.has(name) && isWorking(status) && isRecent;
    }).length;
  }
}
