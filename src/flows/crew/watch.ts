import { type Agent, findAgent } from "../../crew/records.ts";
import {
  type AgentStatus,
  canEndSilently,
  checkedStatus,
  observeOne,
  quickStatus,
} from "../../crew/status.ts";
import { messageOf } from "../../model/errors.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";

const ASK_TMUX_MS = 5000;

/** Reads agents' states for a loop that asks at each wake-up, and seldom starts a process for it. */
export class Lookout {
  private readonly asked = new Map<string, number>();
  private readonly warned = new Set<string>();

  constructor(private readonly context: Context) {}

  /** Undefined if this clone has no such agent. */
  async look({ workstream, name }: Located): Promise<AgentStatus | undefined> {
    const agent = findAgent(this.context.repo, workstream, name);
    if (!agent) return undefined;
    const status = await checkedStatus(this.context.env, agent);
    if (canEndSilently(status) && Date.now() - (this.asked.get(agent.launch) ?? 0) >= ASK_TMUX_MS) {
      this.asked.set(agent.launch, Date.now());
      // What this finds is written to the agent's folder, which wakes the loop again.
      await observeOne(this.context.env, agent);
    }
    if (status.state !== "needs_input" || status.held === 0) return status;
    await this.deliver(agent);
    return quickStatus(agent);
  }

  /** In case the command that the end of its run started did not. */
  private async deliver(agent: Agent): Promise<void> {
    const { deliverHeld } = await import("./send.ts");
    await deliverHeld(this.context, agent).catch((error) => {
      if (!this.warned.has(agent.directory)) this.context.feedback.warn(messageOf(error));
      this.warned.add(agent.directory);
    });
  }
}
