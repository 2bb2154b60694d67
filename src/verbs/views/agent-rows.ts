import { formatDuration } from "../../model/duration.ts";
import type { AgentView } from "./agent.ts";
import { table } from "./layout.ts";

function stateWords({ dead, state, idle, since, held }: AgentView): string {
  const idleFor = idle ? `, idle ${formatDuration(Date.now() - Date.parse(since))}` : "";
  return `${dead ? "dead" : state}${idleFor}${held > 0 ? `, ${held} held` : ""}`;
}

export function agentRows(agents: readonly AgentView[], { full = false } = {}): string[] {
  return table(
    agents.map((agent) => [
      full ? `${agent.workstream}/${agent.name}` : agent.name,
      agent.host ? `on ${agent.host}` : "",
      agent.cli,
      stateWords(agent),
      agent.tasks.join(", "),
    ]),
  );
}
