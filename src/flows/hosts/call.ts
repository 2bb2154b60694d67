import type { Host } from "../../crew/hosted.ts";
import { type Step, step } from "../../model/command.ts";
import { conflictError, MuError, remoteError, usageError } from "../../model/errors.ts";
import type { Context } from "../context.ts";
import { publish, pull } from "../share/publish.ts";
import { commandOn } from "./address.ts";
import { findHosted } from "./agents.ts";
import type { Request } from "./protocol.ts";

type Call = Omit<Request, "path" | "plan">;

const GLANCE_SECONDS = 3;

/** How long a command that only looks waits for a host. */
export const glanceMs = async (context: Context): Promise<number> =>
  1000 * (await context.settings()).seconds("mu.hosttimeout", GLANCE_SECONDS);

export const hasCode = (error: unknown, ...codes: string[]): error is MuError =>
  error instanceof MuError && codes.includes(error.code);

export const isLinkDown = (error: unknown): error is MuError =>
  hasCode(error, "host_unreachable", "host_unconfirmed");

/** Runs a verb in the clone there. Gives its result, or throws its error. */
export async function callHost<Result>(
  context: Context,
  host: Host,
  call: Omit<Request, "path">,
  limitMs?: number,
): Promise<Result> {
  const { exchange } = await import("./ssh.ts");
  const reply = await exchange(context, host, { ...call, path: host.path }, limitMs);
  if ("result" in reply) return reply.result as Result;
  const { exitCode, error, message, nextSteps } = reply.error;
  const steps = await stepsFromHere(context, host, nextSteps);
  throw new MuError(exitCode, error, `On ${host.name}: ${message}`, steps);
}

const FOLLOWS_AGENT = /^git mu agent \w+ ([\w-]+)\/([\w-]+)$/;

/** Steps that were written for the clone there, made to run as printed here. */
export function stepsFromHere(context: Context, host: Host, steps: Step[]): Promise<Step[]> {
  return Promise.all(
    steps.map(async ({ intent, command }) => {
      const [, workstream, name] = FOLLOWS_AGENT.exec(command) ?? [];
      const follows = workstream && name && findHosted(context, { workstream, name });
      return { intent, command: follows ? command : await commandOn(context, host, command) };
    }),
  );
}

const lifeOf = async ({ store }: Context, workstream: string) =>
  (await store.read(workstream)).state.workstream.life?.group ?? null;

/** For a verb that needs the plan: that clone first gets all that this one knows, and the reverse after. */
export async function callInStep<Result>(
  context: Context,
  host: Host,
  workstream: string,
  call: Call,
): Promise<Result> {
  requireSynced(await publish(context, [workstream]));
  const plan = { workstream, life: await lifeOf(context, workstream) };
  const result = await callHost<Result>(context, host, { ...call, plan });
  await pull(context, [workstream]);
  return result;
}

/** The other end of `callInStep`. */
export async function catchUpWith(context: Context, plan: NonNullable<Request["plan"]>) {
  requireSynced(await pull(context, [plan.workstream]));
  if ((await lifeOf(context, plan.workstream)) === plan.life) return;
  throw conflictError(
    "other_plan",
    `${context.session.cwd} does not have your workstream ${plan.workstream}. Both clones need the same mu.remote.`,
  );
}

function requireSynced(synced: boolean | null): void {
  if (synced) return;
  if (synced === false) {
    throw remoteError(
      "remote_unreachable",
      "Nothing was done, since the plan could not be synced.",
      step("see why", "sync"),
    );
  }
  throw usageError(
    "no_remote",
    "Two machines share a plan through a remote, and this clone names none.",
    step("share it", "sync", "origin"),
  );
}
