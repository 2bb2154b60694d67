import { listAgents } from "../crew/records.ts";
import { SCRATCH } from "../model/names.ts";
import { listTasks, taskNames } from "../model/queries.ts";
import { listWorkspaces } from "../workspace/records.ts";
import type { Context } from "./context.ts";
import { liveWorkstreams, readWorkstream } from "./scope.ts";

export type NameKind = "task" | "agent" | "workstream" | "gate";

/** The names of one kind, to complete or to suggest. Tasks and agents are those of one workstream. */
export async function knownNames(
  context: Context,
  kind: NameKind,
  flag: string | undefined,
): Promise<string[]> {
  if (kind === "workstream") return [...(await liveWorkstreams(context)), SCRATCH];
  if (kind === "gate") {
    const { listGates } = await import("./ship/gate-list.ts");
    return [...new Set((await listGates(context)).gates.map(({ gate }) => gate.name))];
  }
  const { workstream, state } = await readWorkstream(context, flag);
  if (kind === "task") return taskNames(state);
  const { tasks } = listTasks(state, { substates: ["active"] });
  return [
    ...new Set([
      ...listAgents(context.repo, workstream).map(({ name }) => name),
      ...listWorkspaces(context.repo, workstream).map(({ agent }) => agent),
      ...tasks.flatMap(({ progress }) => progress.owner?.name ?? []),
    ]),
  ];
}
