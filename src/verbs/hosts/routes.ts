// How verbs reach other machines. The code that talks to a host loads only if there is one.
import type { Context } from "../../flows/context.ts";
import { findHosted, hostedAgents } from "../../flows/hosts/agents.ts";
import { chooseWorkstream, locate, type TaskInput } from "../../flows/scope.ts";
import { splitName } from "../../model/names.ts";
import type { Field } from "../define.ts";

export const host = {
  type: "string",
  placeholder: "host[:path]",
  help: "do it over ssh, in a clone on that machine",
} as const satisfies Field;

const forward = () => import("./forward.ts");

async function hostedAgent(context: Context, input: TaskInput) {
  if (hostedAgents(context).length === 0) return undefined;
  return findHosted(context, await locate(context, "agent", input));
}

export const toAgent = (verb: string) => async (context: Context, input: TaskInput) => {
  const agent = await hostedAgent(context, input);
  return agent && (await forward()).toAgent(context, agent, verb, { ...input });
};

export const toHost =
  (verb: "spawn" | "land" | "dispatch") =>
  async (context: Context, { host, ...input }: { host: string | undefined }) =>
    host === undefined ? undefined : (await forward()).toHost(context, host, verb, input);

export async function hostedViews(context: Context, verb: "state" | "agent list", only?: string) {
  const hosted = hostedAgents(context, only);
  return hosted.length === 0 ? [] : (await import("./views.ts")).askHosts(context, hosted, verb);
}

/** An owner is a name and a clone, so a claim is made in the clone where its agent lives. */
export async function toOwner(
  context: Context,
  input: Record<"name" | "for" | "workstream", string | undefined>,
) {
  if (input.for === undefined || hostedAgents(context).length === 0) return undefined;
  const workstream =
    (input.name && splitName("task", input.name).workstream) ||
    (await chooseWorkstream(context, input.workstream));
  const agent = await hostedAgent(context, { name: input.for, workstream });
  if (!agent) return undefined;
  const { callInStep } = await import("../../flows/hosts/call.ts");
  const call = { verb: "task claim", input: { ...input, workstream } };
  return callInStep(context, agent.host, workstream, call);
}
