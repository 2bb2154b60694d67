import { cliOf } from "../../crew/clis.ts";
import { type AgentStatus, isIdle } from "../../crew/status.ts";
import type { Context } from "../../flows/context.ts";
import { assignmentsOf } from "../../flows/crew/agents.ts";
import { findWorkspace } from "../../workspace/records.ts";
import { isoTime } from "./layout.ts";

export async function agentView(context: Context, status: AgentStatus) {
  const { agent, state, dead, runs, held, since } = status;
  const { name, workstream, cli, command, cwd } = agent;
  return {
    name,
    workstream,
    host: null as string | null,
    cli,
    command,
    state,
    source: cliOf(agent).source,
    dead,
    idle: isIdle(context.env, status),
    since: isoTime(since || agent.startedAt),
    runs,
    held,
    tasks: (await assignmentsOf(context, agent)).map(({ task }) => task.name),
    workspace: findWorkspace(context.repo, workstream, name)?.path ?? null,
    cwd,
    pane: agent.pane?.id ?? null,
    pid: agent.pane?.process.pid ?? null,
  };
}

export type AgentView = Awaited<ReturnType<typeof agentView>>;

export async function agentViews(context: Context, statuses: AgentStatus[]): Promise<AgentView[]> {
  const views: AgentView[] = [];
  for (const status of statuses) views.push(await agentView(context, status));
  return views;
}
