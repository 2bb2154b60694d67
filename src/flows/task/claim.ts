import { step } from "../../model/command.ts";
import { equal } from "../../model/equal.ts";
import { conflictError, notFound } from "../../model/errors.ts";
import { checkClaim, claim, reviewsOwnWork } from "../../model/lifecycle.ts";
import { type NamedState, requireTask } from "../../model/lookup.ts";
import { splitName } from "../../model/names.ts";
import { ALL, readyTasks } from "../../model/queries.ts";
import type { State } from "../../model/state.ts";
import type { Owner, Task } from "../../model/task.ts";
import { cloneId } from "../../store/clone-id.ts";
import type { Edit } from "../../store/transaction.ts";
import { findWorkspace, workspaceAt } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import { sharedRemote } from "../share/publish.ts";
import type { Assignment } from "../workspace/task-base.ts";
import type { Placed } from "../workspace/workspaces.ts";
import { agentOf } from "./ownership.ts";

export interface ClaimRequest {
  workstream: string;
  /** Undefined takes the best ready task. */
  name: string | undefined;
  /** `agent` or `workstream/agent`. Undefined is the actor. */
  agent: string | undefined;
  makeWorkspace: boolean;
  force: boolean;
  /** Claim without the remote's say. It can lose at the next sync. */
  offline?: boolean | undefined;
  evidence?: string | undefined;
  /** The workspace holds this task's unfinished work already, and must not move. */
  inPlace?: boolean;
  /** A further rule, checked in the claim's own op. It throws to refuse. */
  admit?: (source: NamedState, task: Task) => void;
  /** Whether the target as last fetched holds all that this plan says has landed. */
  isTargetFresh?: ((state: State) => boolean) | undefined;
}

export interface Claimed extends Assignment {
  placed?: Placed;
}

type Made = Assignment & { held: boolean };

/** A claim that can be checked against any state, and then made. */
export interface Bid {
  request: ClaimRequest;
  owner: Owner;
  /** The task that it would take; throws if there is none. `held` if the owner has it already. */
  choose(source: NamedState): { task: Task; held: boolean };
  make(): Promise<Made>;
}

export async function claimTask(context: Context, request: ClaimRequest): Promise<Claimed> {
  const bid = await bidFor(context, request);
  const agent = agentOf(request.workstream, bid.owner);
  if (request.inPlace) return bid.make();
  if (!request.makeWorkspace && !findWorkspace(context.repo, agent.workstream, agent.name)) {
    return bid.make();
  }
  const { claimWithWorkspace } = await import("./claim-workspace.ts");
  return claimWithWorkspace(context, bid);
}

async function bidFor(context: Context, request: ClaimRequest): Promise<Bid> {
  const owner = await ownerFor(context, request);
  // Two callers who share only git's user name may be different agents, so theirs is no rerun.
  const isNamed = request.agent !== undefined || context.agentName() !== undefined;

  const choose: Bid["choose"] = (source) => {
    const task = request.name ? requireTask(source, request.name) : bestFor(source, owner.name);
    const held =
      isNamed && task.progress.substate === "active" && equal(task.progress.owner, owner);
    if (!held) checkClaim(source, task, owner.name, request.force);
    if (!held) request.admit?.(source, task);
    return { task, held };
  };

  const make: Bid["make"] = () =>
    writeClaim(context, request, {
      intent: "task.claim",
      apply(plan) {
        const { task, held } = choose(plan);
        if (held) return { source: plan, task, held };
        if (request.evidence) plan.note(task, { kind: "evidence", content: request.evidence });
        plan.summary = `claim ${task.name} for ${owner.name}`;
        return { source: plan, task: claim(plan, task, owner, request.force), held };
      },
    });

  return { request, owner, choose, make };
}

/** In a shared workstream, a claim counts once the remote has accepted it. */
async function writeClaim(
  context: Context,
  request: ClaimRequest,
  edit: Edit<Made>,
): Promise<Made> {
  const remote = await sharedRemote(context);
  if (!remote) return context.write(request.workstream, edit);
  const { claimShared } = await import("./claim-shared.ts");
  return claimShared(context, remote, { ...request, edit });
}

async function ownerFor(context: Context, request: ClaimRequest): Promise<Owner> {
  const named = request.agent === undefined ? undefined : splitName("agent", request.agent);
  const name = named?.name ?? (await context.actor());
  const standing = workspaceAt(context.repo);
  const home =
    named?.workstream ?? (standing?.agent === name ? standing.workstream : request.workstream);
  const clone = await cloneId(context.repo);
  return { name, clone, ...(home !== request.workstream && { workstream: home }) };
}

function bestFor(source: NamedState, agent: string): Task {
  const suits = (task: Task) => !task.umbrella && !reviewsOwnWork(source, task, agent);
  const first = readyTasks(source.state, 8);
  const task = first.tasks.find(suits) ?? readyTasks(source.state, ALL).tasks.find(suits);
  if (task) return task;
  const see = step("see what is waiting", "state", "-w", source.workstream);
  throw first.total === 0
    ? notFound("nothing_ready", `No task is ready in workstream ${source.workstream}.`, see)
    : conflictError(
        "nothing_ready",
        `No ready task in ${source.workstream} is one that ${agent} may take.`,
        see,
      );
}
