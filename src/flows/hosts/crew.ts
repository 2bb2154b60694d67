import { forgetHosted, type Host, type Hosted, hostLabel, saveHosted } from "../../crew/hosted.ts";
import { findAgent, listAgents } from "../../crew/records.ts";
import { step } from "../../model/command.ts";
import { conflictError, MuError, messageOf } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import { findWorkspace, listWorkspaces } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import { withAgentLock } from "../crew/agents.ts";
import { STILL_THERE } from "../crew/spawn.ts";
import { type Located, readWorkstream } from "../scope.ts";
import { pull } from "../share/publish.ts";
import { findHosted, hostedAgents, refuseIfHosted } from "./agents.ts";
import { callHost, callInStep, hasCode, isLinkDown } from "./call.ts";

type Input = Record<string, unknown>;

const livesIn = (agent: Hosted | undefined, host: Host) =>
  !!agent && hostLabel(agent.host) === hostLabel(host);

/** One list for each clone. */
export function byHost(agents: Hosted[]): { host: Host; agents: Hosted[] }[] {
  const hosts = new Map(agents.map(({ host }) => [hostLabel(host), host]));
  return [...hosts.values()].map((host) => ({
    host,
    agents: agents.filter((agent) => livesIn(agent, host)),
  }));
}

/** The names that stand, in this clone, for something other than an agent of that one. */
export const namesBesides = (context: Context, workstream: string, host: Host): string[] => [
  ...listAgents(context.repo, workstream).map(({ name }) => name),
  ...listWorkspaces(context.repo, workstream).map(({ agent }) => agent),
  ...hostedAgents(context, workstream).flatMap((each) => (livesIn(each, host) ? [] : each.name)),
];

export function spawnOnHost(context: Context, agent: Hosted, input: Input): Promise<unknown> {
  const { workstream, name, host } = agent;
  return withAgentLock(context, agent, async () => {
    await readWorkstream(context, workstream);
    const wasKnown = livesIn(findHosted(context, agent), host);
    if (!wasKnown) refuseIfHosted(context, agent);
    refuseIfLocal(context, agent);
    // First, so that an agent that starts is never lost to a kill or a dropped link.
    saveHosted(context.repo, agent);
    const call = { verb: "agent spawn", input: { ...input, workstream, name } };
    return callInStep(context, host, workstream, call).catch((error) => {
      const mayBeThere =
        hasCode(error, "host_unconfirmed", "agent_exists") ||
        (error instanceof MuError && STILL_THERE.includes(error.exitCode));
      if (!wasKnown && !mayBeThere) forgetHosted(context.repo, agent);
      throw error;
    });
  });
}

function refuseIfLocal({ repo }: Context, agent: Located): void {
  const isAgent = findAgent(repo, agent.workstream, agent.name);
  if (!isAgent && !findWorkspace(repo, agent.workstream, agent.name)) return;
  throw conflictError(
    "agent_exists",
    `${agent.name} is the name of ${isAgent ? "an agent" : "a workspace"} in this clone.`,
    step("free the name", isAgent ? "agent close" : "workspace free", fullName(agent, agent)),
  );
}

/** Runs one of the `agent` verbs where the agent lives. */
export async function callAgent(context: Context, agent: Hosted, verb: string, given: Input) {
  const { workstream, name, host } = agent;
  const call = { verb, input: { ...given, workstream, name } };
  try {
    if (verb === "agent resume") return await callInStep(context, host, workstream, call);
    const result = await callHost(context, host, call);
    if (verb !== "agent close") return result;
    forgetHosted(context.repo, agent);
    await pull(context, [workstream]);
    return result;
  } catch (error) {
    const full = fullName(agent, agent);
    if (hasCode(error, "host_unconfirmed") && verb === "agent send") {
      error.nextSteps.push(step("see if it arrived, before you send it again", "agent read", full));
    }
    if ((isLinkDown(error) || hasCode(error, "host_clone_missing")) && verb === "agent close") {
      error.nextSteps.push(step("if it is gone for good", "agent close", full, "--forget"));
    }
    throw error;
  }
}

/** After a teardown. Each clone hears of that first, so it reopens nothing. */
export async function closeHosted(context: Context, workstream: string): Promise<void> {
  for (const agent of hostedAgents(context, workstream)) {
    const call = { verb: "agent close", input: { workstream, name: agent.name } };
    await callInStep(context, agent.host, workstream, call).then(
      () => forgetHosted(context.repo, agent),
      (error) => context.feedback.warn(`${agent.name} may still run. ${messageOf(error)}`),
    );
  }
}
