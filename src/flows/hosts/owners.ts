import { fullName } from "../../model/lookup.ts";
import { Context } from "../context.ts";
import type { StallPolicy } from "../crew/owners.ts";
import { pull } from "../share/publish.ts";
import { agentOf, isOwnedElsewhere } from "../task/ownership.ts";
import type { Assignment } from "../workspace/task-base.ts";
import { findHosted } from "./agents.ts";
import { callHost, glanceMs, hasCode } from "./call.ts";

const ASK_EVERY_MS = 15_000;

/** Only an owner's own clone can tell that it has died or stalled, so a wait asks it now and then. */
export class HostedOwners {
  private askedAt = 0;
  private readonly warned = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly policy: StallPolicy,
  ) {}

  async check(pending: Assignment[]): Promise<void> {
    if (Date.now() - this.askedAt < ASK_EVERY_MS) return;
    await Promise.all(pending.map((assignment) => this.ask(assignment)));
    this.askedAt = Date.now();
  }

  private async ask({ source, task }: Assignment): Promise<void> {
    const { context, policy } = this;
    const owner = isOwnedElsewhere(context, task) && task.progress.owner;
    const agent = owner && findHosted(context, agentOf(source.workstream, owner));
    if (!agent) return;
    const warn = (message: string) => {
      if (!this.warned.has(task.id)) context.feedback.warn(message);
      this.warned.add(task.id);
    };
    const { signal } = context.feedback;
    const quiet = new Context(context.session, { warn, progress() {}, signal });
    const input = {
      names: [fullName(source, task)],
      timeout: "1ms",
      stuckAfter: `${policy.stuckAfterMs}ms`,
      onStall: policy.onStall,
    };
    try {
      await callHost(quiet, agent.host, { verb: "task wait", input }, await glanceMs(context));
    } catch (error) {
      signal?.throwIfAborted();
      if (hasCode(error, "agent_died")) await pull(context, [source.workstream]);
      if (hasCode(error, "agent_died", "agent_stalled")) throw error;
      warn(`${agent.name}'s state is unknown. ${(error as Error).message}`);
    }
  }
}
