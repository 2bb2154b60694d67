import type { Hosted } from "../../crew/hosted.ts";
import type { Context } from "../../flows/context.ts";
import { callHost, glanceMs } from "../../flows/hosts/call.ts";
import { byHost } from "../../flows/hosts/crew.ts";
import { agentOf, isOwnedElsewhere } from "../../flows/task/ownership.ts";
import { activeTasks } from "../../model/dispatch.ts";
import { messageOf } from "../../model/errors.ts";
import { someOf } from "../../model/text.ts";
import type { AgentView } from "../views/agent.ts";
import { isoTime } from "../views/layout.ts";

/** Asks all the hosts at once, for a bounded time. There `agent list` reaps the dead; `state` does not. */
export async function askHosts(
  context: Context,
  hosted: Hosted[],
  verb: "state" | "agent list",
): Promise<AgentView[]> {
  const limitMs = await glanceMs(context);
  const groups = [...new Set(hosted.map(({ workstream }) => workstream))].flatMap((workstream) =>
    byHost(hosted.filter((agent) => agent.workstream === workstream)).map(async (group) => {
      const { host, agents } = group;
      const names = agents.map(({ name }) => name);
      try {
        const call = { verb, input: { workstream } };
        type Listed = { agents?: AgentView[]; items?: AgentView[] };
        const listed = await callHost<Listed>(context, host, call, limitMs);
        return (listed.agents ?? listed.items ?? [])
          .filter(({ name }) => names.includes(name))
          .map((view) => ({ ...view, host: host.name }));
      } catch (error) {
        context.feedback.signal?.throwIfAborted();
        context.feedback.warn(`The state of ${someOf(names)} is unknown. ${messageOf(error)}`);
        return Promise.all(agents.map((agent) => unknownView(context, agent)));
      }
    }),
  );
  return (await Promise.all(groups)).flat();
}

async function unknownView(context: Context, agent: Hosted): Promise<AgentView> {
  const { workstream, name, host } = agent;
  const tasks = activeTasks((await context.store.read(workstream)).state).filter((task) => {
    const owner = isOwnedElsewhere(context, task) && task.progress.owner;
    return owner && agentOf(workstream, owner).name === name;
  });
  return {
    name,
    workstream,
    host: host.name,
    cli: "",
    command: "",
    state: "unknown",
    source: "signal",
    dead: false,
    idle: false,
    since: isoTime(Date.now()),
    runs: 0,
    held: 0,
    tasks: tasks.map((task) => task.name),
    workspace: null,
    cwd: host.path,
    pane: null,
    pid: null,
  };
}
