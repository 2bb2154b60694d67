import { chooseCli, cliOf } from "../../crew/clis.ts";
import { requirePrograms } from "../../crew/launch.ts";
import { listAgents } from "../../crew/records.ts";
import { type AgentStatus, isAtRest, quickStatus } from "../../crew/status.ts";
import { activeTasks } from "../../model/dispatch.ts";
import { usageError } from "../../model/errors.ts";
import { reviewsOwnWork } from "../../model/lifecycle.ts";
import type { Task } from "../../model/task.ts";
import { findWorkspace } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import { isCaller } from "../crew/agents.ts";
import { namesElsewhere } from "../hosts/agents.ts";
import { agentOf, isOwnedHere } from "../task/ownership.ts";
import { listSeats, type Seat, takeSeat, withSeatsLock } from "./seats.ts";

/** What the workers are. */
export interface Hiring {
  /** New agents take these in turn. */
  cli?: string[] | undefined;
  command?: string | undefined;
  /** A shell command for each task, in place of agents. */
  exec?: string | undefined;
}

export interface Hired {
  seat: Seat;
  /** Set if the agent has yet to be spawned. */
  spawn?: { cli: string; command: string };
}

const kindsOf = ({ env }: Context, { cli, command }: Hiring) =>
  (cli?.length ? cli : [undefined]).map((key) => chooseCli(env, key, command));

/** Refuses what could start no worker, before anything is claimed. */
export function checkHiring(context: Context, hiring: Hiring): void {
  const { cli = [], command, exec } = hiring;
  const isChosen = cli.length > 0 || command !== undefined;
  if (exec?.trim() === "") throw usageError("usage", "--exec is empty.");
  if (exec !== undefined && isChosen)
    throw usageError("usage", "--exec takes the place of --cli and --command.");
  if (cli.length > 1 && command !== undefined)
    throw usageError("usage", "--command goes with one --cli. Set MU_<KEY>_COMMAND for each.");
  if (isChosen) for (const kind of kindsOf(context, hiring)) requirePrograms(context.env, kind);
}

/** The living agents that stand in their own workspaces and are of the kind asked for. */
export function poolAgents(context: Context, workstream: string, hiring: Hiring): AgentStatus[] {
  if (hiring.exec !== undefined) return [];
  const isAnyKind = !hiring.cli?.length && hiring.command === undefined;
  const kinds = kindsOf(context, hiring);
  return listAgents(context.repo, workstream)
    .filter(
      (agent) =>
        agent.pane &&
        !isCaller(context, agent) &&
        agent.cwd === findWorkspace(context.repo, workstream, agent.name)?.path &&
        (isAnyKind ||
          kinds.some(
            ({ cli, command }) =>
              cli === agent.cli && (hiring.command === undefined || command === agent.command),
          )),
    )
    .map(quickStatus)
    .filter(({ dead }) => !dead);
}

/** A command that never reports its state is free whenever it owns no task. */
const isFree = (status: AgentStatus) =>
  isAtRest(status) || (status.state === "unknown" && cliOf(status.agent).source === "signal");

/** Seats a free agent for the task, or else the first `worker-N` that nobody is. */
export function hire(context: Context, workstream: string, task: Task, hiring: Hiring) {
  const { repo } = context;
  return withSeatsLock(repo, workstream, async (): Promise<Hired> => {
    // Seats first: one is given up only after the claim that it was for.
    const seated = listSeats(repo, workstream).map(({ name }) => name);
    const taken = new Set([...seated, ...(await ownersHere(context, workstream))]);
    for (const name of namesElsewhere(context, workstream)) taken.add(name);
    const source = await context.store.read(workstream);
    const mayTake = (name: string) => !taken.has(name) && !reviewsOwnWork(source, task, name);
    const seatFor = (name: string) => takeSeat(repo, { workstream, name, task: task.id });

    const free = poolAgents(context, workstream, hiring)
      .filter((status) => isFree(status) && mayTake(status.agent.name))
      .sort((a, b) => a.since - b.since)[0];
    if (free) return { seat: seatFor(free.agent.name) };

    for (const agent of listAgents(repo, workstream)) {
      const makesWay = hiring.exec === undefined && (!agent.pane || quickStatus(agent).dead);
      if (!makesWay) taken.add(agent.name);
    }
    let index = 0;
    while (!mayTake(`worker-${index + 1}`)) index++;
    const kinds = kindsOf(context, hiring);
    const spawn = hiring.exec === undefined && kinds[index % kinds.length];
    if (spawn) requirePrograms(context.env, spawn);
    return { seat: seatFor(`worker-${index + 1}`), ...(spawn && { spawn }) };
  });
}

/** The workstream's agents that own a task, in it or in another. */
async function ownersHere(context: Context, workstream: string): Promise<string[]> {
  return (await context.store.readAll()).flatMap((source) =>
    activeTasks(source.state).flatMap((task) => {
      const agent = task.progress.owner && agentOf(source.workstream, task.progress.owner);
      return agent?.workstream === workstream && isOwnedHere(context, task) ? agent.name : [];
    }),
  );
}
