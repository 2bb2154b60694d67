import { type Agent, findAgent } from "../../crew/records.ts";
import { type AgentStatus, quickStatus } from "../../crew/status.ts";
import { messageOf } from "../../model/errors.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";

/** Reads agents' states for a loop that asks at each wake-up. An idle loop starts no process. */
export class Lookout {
  private readonly warned = new Set<string>();

  constructor(private readonly context: Context) {}

  /** Undefined if this clone has no such agent. */
  async look({ workstream, name }: Located): Promise<AgentStatus | undefined> {
    const agent = findAgent(this.context.repo, workstream, name);
    if (!agent) return undefined;
    const status = quickStatus(agent);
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
