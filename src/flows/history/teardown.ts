import { listAgents } from "../../crew/records.ts";
import { step } from "../../model/command.ts";
import { conflictError } from "../../model/errors.ts";
import { requireLive } from "../../model/lookup.ts";
import { countTasks } from "../../model/queries.ts";
import { isLive, type State } from "../../model/state.ts";
import { tearDown } from "../../model/teardown.ts";
import { plural } from "../../model/text.ts";
import { listWorkspaces, type Workspace } from "../../workspace/records.ts";
import { inspect, refuseIfUnmovable } from "../../workspace/rescue.ts";
import type { Context } from "../context.ts";
import { closeAgent, refuseOwnPane } from "../crew/stop.ts";
import { hostedAgents } from "../hosts/agents.ts";
import { closeHosted } from "../hosts/crew.ts";
import { publish, pull } from "../share/publish.ts";
import { freeWorkspace } from "../workspace/workspaces.ts";

export interface Teardown {
  workstream: string;
  counts: ReturnType<typeof countTasks>;
  /** The agents whose panes close. */
  agents: string[];
  /** The agents whose workspaces go. */
  workspaces: string[];
  /** The refs that now hold what only those workspaces held. */
  rescued: string[];
  /** False for a preview. */
  tornDown: boolean;
  /** What `undo` takes. Null if the workstream was not live. */
  group: string | null;
}

export async function previewTeardown(context: Context, workstream: string): Promise<Teardown> {
  const version = await context.store.read(workstream);
  const workspaces = listWorkspaces(context.repo, workstream).map(({ agent }) => agent);
  // One that is torn down already may have workspaces left, by a kill or by another clone.
  if (!version.tip && workspaces.length === 0) requireLive(version);
  const counts = countTasks(version.state);
  const agents = [
    ...listAgents(context.repo, workstream),
    ...hostedAgents(context, workstream),
  ].map(({ name }) => name);
  return { workstream, counts, agents, workspaces, rescued: [], tornDown: false, group: null };
}

/** Removes no workspace until the teardown stands, and each only after its work is rescued. */
export async function teardown(context: Context, workstream: string): Promise<Teardown> {
  await pull(context, [workstream]);
  const preview = await previewTeardown(context, workstream);
  for (const agent of listAgents(context.repo, workstream)) refuseOwnPane(context, agent);
  const workspaces = standingLast(context, listWorkspaces(context.repo, workstream));
  for (const workspace of workspaces.filter(({ disposable }) => !disposable)) {
    const contents = await inspect(await context.store.database(), workspace);
    if (contents) refuseIfUnmovable(workspace, contents);
  }

  const counts = await context.write(workstream, {
    intent: "workstream.teardown",
    anyLife: true,
    apply(plan) {
      const counts = countTasks(plan.state);
      plan.summary = `tear down ${workstream}, with ${plural(counts.total, "task")}`;
      if (isLive(plan.state)) tearDown(plan);
      return counts;
    },
  });
  await publish(context, [workstream]);
  const { state } = await context.store.read(workstream);
  refuseIfLive(workstream, state);

  await Promise.all(preview.agents.map((name) => closeAgent(context, { workstream, name })));
  await closeHosted(context, workstream);
  const rescued: string[] = [];
  for (const workspace of workspaces) {
    const ref = await freeWorkspace(context, workspace);
    if (ref) rescued.push(ref);
  }
  const group = state.workstream.life?.group ?? null;
  return { ...preview, counts, rescued, tornDown: true, group };
}

/** Git runs in the workspace that we stand in, so that one must outlive the others. */
function standingLast({ repo }: Context, workspaces: Workspace[]): Workspace[] {
  const isHere = ({ path }: Workspace) => Number(path === repo.workTree);
  return workspaces.toSorted((a, b) => isHere(a) - isHere(b));
}

function refuseIfLive(workstream: string, state: State): void {
  if (!isLive(state)) return;
  throw conflictError(
    "workstream_changed",
    `Someone changed ${workstream} during the teardown, so it lives on, with its workspaces.`,
    step("see what changed", "log", "-n", "10", "-w", workstream),
  );
}
