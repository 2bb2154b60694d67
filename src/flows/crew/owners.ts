import { agentStep } from "../../crew/errors.ts";
import { type Agent, listAgents } from "../../crew/records.ts";
import { type AgentStatus, isAtRest, quickStatus } from "../../crew/status.ts";
import { step } from "../../model/command.ts";
import { formatDuration } from "../../model/duration.ts";
import { EXIT, MuError } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import type { Context } from "../context.ts";
import { agentOf, isOwnedHere } from "../task/ownership.ts";
import type { Assignment } from "../workspace/task-base.ts";
import { Lookout } from "./watch.ts";

export interface StallPolicy {
  /** Zero never calls it a stall. */
  stuckAfterMs: number;
  onStall: "exit" | "warn";
}

/** Keeps an eye on the agents that own the tasks of a wait. */
export class Owners {
  private readonly lookout: Lookout;
  private readonly warned = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly policy: StallPolicy,
  ) {
    this.lookout = new Lookout(context);
  }

  /** Throws exit 6 if one has died, after reopening its task, and exit 7 if one has stalled. */
  async check(pending: Assignment[]): Promise<void> {
    const owned: [Assignment, AgentStatus][] = [];
    for (const assignment of pending) {
      const { source, task } = assignment;
      const owner = isOwnedHere(this.context, task) && task.progress.owner;
      const status = owner && (await this.lookout.look(agentOf(source.workstream, owner)));
      if (status) owned.push([assignment, status]);
    }
    if (owned.some(([, { dead }]) => dead)) await (await import("./reap.ts")).reap(this.context);
    await this.refuseIfReaped(pending);
    for (const [assignment, status] of owned) this.checkStall(assignment, status);
  }

  /** Whichever command did the reaping. */
  private async refuseIfReaped(pending: Assignment[]): Promise<void> {
    for (const agent of listAgents(this.context.repo)) {
      for (const { workstream, id, stamp } of agent.reaped) {
        if (!pending.some(({ task }) => task.id === id) || !quickStatus(agent).dead) continue;
        const task = (await this.context.store.read(workstream)).state.task(id);
        if (task?.progress.stamp === stamp) throw died(agent, fullName({ workstream }, task));
      }
    }
  }

  private checkStall({ source, task }: Assignment, status: AgentStatus): void {
    const { stuckAfterMs, onStall } = this.policy;
    const isAsking = status.state === "needs_permission";
    const stillMs = Date.now() - Math.max(status.since, task.progress.since);
    if (!stuckAfterMs || !(isAsking || isAtRest(status)) || stillMs < stuckAfterMs) return;
    const { agent } = status;
    const message = `${agent.name} owns ${fullName(source, task)}, and has waited ${isAsking ? "at a dialog" : "for input"} for ${formatDuration(stillMs)}.`;
    if (onStall === "exit") {
      const next = isAsking
        ? agentStep("answer the dialog", "attach", agent)
        : agentStep("read its last answer", "wait", agent);
      throw new MuError(EXIT.needsInput, "agent_stalled", message, [next]);
    }
    const stall = `${task.id} ${status.since}`;
    if (!this.warned.has(stall)) this.context.feedback.warn(message);
    this.warned.add(stall);
  }
}

const died = (agent: Agent, task: string) =>
  new MuError(EXIT.died, "agent_died", `${agent.name} has died, so ${task} is open again.`, [
    agentStep("start it again, on that task", "resume", agent),
    step("or see what it left", "task notes", task),
  ]);
