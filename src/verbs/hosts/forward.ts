import { isatty } from "node:tty";
import { forgetHosted, type Host, type Hosted, saveHosted } from "../../crew/hosted.ts";
import type { Context } from "../../flows/context.ts";
import { commandOn, parseHost } from "../../flows/hosts/address.ts";
import { callInStep, stepsFromHere } from "../../flows/hosts/call.ts";
import { callAgent, namesBesides, spawnOnHost } from "../../flows/hosts/crew.ts";
import { chooseWorkstream, locate } from "../../flows/scope.ts";
import { childProcess } from "../../git/run.ts";
import { type Step, step } from "../../model/command.ts";
import { remoteError, usageError } from "../../model/errors.ts";
import { fullName } from "../../model/lookup.ts";
import { splitName } from "../../model/names.ts";
import type { AgentView } from "../views/agent.ts";
import type { List } from "../views/layout.ts";

type Input = Record<string, unknown> & { name?: string; tasks?: string[]; workstream?: string };

/** A result that holds an agent says where that lives. */
function placed(result: unknown, host: Host): unknown {
  const { agent } = result as { agent?: AgentView };
  return agent ? { ...(result as object), agent: { ...agent, host: host.name } } : result;
}

export async function toAgent(context: Context, agent: Hosted, verb: string, input: Input) {
  if (verb === "agent attach") return attach(context, agent);
  if (!input.forget) return placed(await callAgent(context, agent, verb, input), agent.host);
  const { workstream, name, host } = agent;
  forgetHosted(context.repo, agent);
  context.feedback.warn(`${name} may still run on ${host.name}, and keeps any task that it owns.`);
  return { workstream, name, closed: true, reopened: [], rescued: null, workspace: null };
}

async function attach(context: Context, agent: Hosted) {
  const there = step("", "agent attach", fullName(agent, agent)).command;
  const command = await commandOn(context, agent.host, there);
  const attached = !!context.feedback.hasStdin && isatty(0) && isatty(1);
  const options = { env: context.env, stdio: "inherit" } as const;
  if (attached && childProcess().spawnSync("sh", ["-c", command], options).status !== 0) {
    throw remoteError("host_unreachable", `Could not stay attached on ${agent.host.name}.`);
  }
  return { attached, command };
}

export async function toHost(
  context: Context,
  address: string,
  verb: "spawn" | "land" | "dispatch",
  input: Input,
) {
  const host = await parseHost(context, address);
  if (verb === "spawn") {
    const agent = await locate(context, "agent", { ...input, name: input.name ?? "" });
    return placed(await spawnOnHost(context, { ...agent, host }, input), host);
  }
  const workstream = await workstreamOf(context, input);
  const names = namesBesides(context, workstream, host);
  const call = { verb, input: { ...input, workstream }, names };
  const result = await callInStep(context, host, workstream, call);
  if (verb === "land") return result;
  for (const item of (result as List<{ agent: string | null; nextSteps: Step[] }>).items) {
    if (item.agent) saveHosted(context.repo, { workstream, name: item.agent, host });
    item.nextSteps = await stepsFromHere(context, host, item.nextSteps);
  }
  return result;
}

async function workstreamOf(context: Context, { tasks = [], workstream }: Input): Promise<string> {
  if (tasks.some((task) => task.includes("="))) {
    throw usageError("bad_pair", "--host names one clone, so it does not go with TASK=REPO.");
  }
  const chosen = () => chooseWorkstream(context, workstream);
  const [only, ...others] = new Set(
    await Promise.all(tasks.map((task) => splitName("task", task).workstream ?? chosen())),
  );
  if (others.length > 0) throw usageError("usage", "--host takes the tasks of one workstream.");
  return only ?? chosen();
}
