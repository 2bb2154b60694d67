import type { Change } from "../../model/change.ts";
import { progressIn } from "../../model/change-subjects.ts";
import { step } from "../../model/command.ts";
import { conflictError } from "../../model/errors.ts";
import type { Op } from "../../model/op.ts";
import { Plan } from "../../model/plan.ts";
import { tasksById } from "../../model/state.ts";
import { plural, someOf } from "../../model/text.ts";
import { type Obstacle, undo } from "../../model/undo.ts";
import { workRef } from "../../store/format.ts";
import type { Edit } from "../../store/transaction.ts";
import { findCommand } from "../commands.ts";
import type { Context } from "../context.ts";
import { isOffline, openLink, sharedRemote, warnOfConflicts } from "../share/publish.ts";
import { findStray, recordStep, rememberStray, type StrayWork } from "../stray-work.ts";
import { ownersWorkspace } from "../task/ownership.ts";
import type { Assignment } from "../workspace/task-base.ts";

export interface UndoRequest {
  /** A group's id, or the start of one. */
  group: string;
  workstream: string | undefined;
  yes: boolean;
  force: boolean;
  offline: boolean;
}

/** What undoing a command does to one workstream. */
interface Part {
  changes: Change[];
  obstacles: Obstacle[];
  /** The tasks that come back with commits that have not landed. */
  awaited: { name: string; head: string }[];
  /** The tasks that are in progress again, each with the work that the undo takes off it. */
  resumed: (Assignment & { dropped: StrayWork | undefined })[];
}

const NOBODY = { id: "0", group: "", actor: "", clone: "", at: 0 };

export async function undoCommand(context: Context, request: UndoRequest) {
  const { group, opsIn } = await findCommand(context, request.group, request.workstream);
  const ops = [...opsIn.values()].flat();

  // Every workstream is checked before any is written to.
  const parts = new Map<string, Part>();
  for (const [workstream, own] of opsIn) {
    const { state } = await context.store.read(workstream);
    parts.set(workstream, reverse(new Plan(workstream, state, NOBODY), own, request));
  }
  const awaited = [...parts.values()].flatMap((part) => part.awaited);
  const gone = await pinWork(context, awaited, request.yes);

  const resumed = [...parts.values()].flatMap((part) => part.resumed);
  for (const { task, dropped } of request.yes ? resumed : []) {
    if (dropped) rememberStray(context.repo, task.id, dropped);
  }

  for (const [workstream, own] of request.yes ? opsIn : []) {
    const edit = {
      intent: "undo",
      anyLife: true,
      apply: (plan: Plan) => reverse(plan, own, request),
    };
    const isClaim = !request.offline && own.some(endsAClaim);
    const part = isClaim ? writeClaim(context, workstream, edit) : context.write(workstream, edit);
    parts.set(workstream, await part);
  }

  const changes = [...parts.values()].flatMap((part) => part.changes);
  const undone = request.yes && changes.length > 0;
  return {
    group,
    workstreams: [...opsIn.keys()],
    summaries: ops.map(({ summary }) => summary).reverse(),
    changes: changes.length,
    forced: [...parts.values()].flatMap((part) => part.obstacles),
    notRestored:
      changes.length > 0
        ? [...beyondReach(ops, gone), ...resumed.flatMap((each) => whereWorkIs(context, each))]
        : [],
    undone,
    /** Undoing this one redoes the command. */
    undoGroup: undone ? (await context.writer()).group : null,
  };
}

function reverse(plan: Plan, ops: Op[], { force, group }: UndoRequest): Part {
  const obstacles = undo(plan, ops);
  if (obstacles.length > 0 && !force) {
    const causes = [...new Set(obstacles.map(({ cause }) => cause))];
    throw conflictError(
      "changed_since",
      `Cannot undo: ${someOf(causes, 3)}. Undo the later work first.`,
      step("see the later work", "undo", "-w", plan.workstream),
      step("or see what forcing it would do", "undo", group, "--force"),
    );
  }
  plan.summary = `undo ${ops[0]?.group.slice(0, 8)}: ${ops[0]?.summary}`;
  const withWork = plan.changes.flatMap((change) =>
    "id" in change && progressIn(change, "after")?.work ? change.id : [],
  );
  const awaited = tasksById(plan.state, [...new Set(withWork)]).flatMap(({ name, progress }) =>
    progress.work && !progress.landed ? { name, head: progress.work.head } : [],
  );
  const resumed = plan.changes.flatMap((change) => {
    const isActive = progressIn(change, "after")?.substate === "active";
    const task = isActive && "id" in change && plan.state.task(change.id);
    if (!task) return [];
    const { work, landed } = progressIn(change, "before") ?? {};
    const isDropped = work && !landed && work.head !== task.progress.work?.head;
    const dropped = isDropped ? { base: work.base, ref: workRef(work.head) } : undefined;
    return { source: plan, task, dropped };
  });
  return { changes: plan.changes, obstacles, awaited, resumed };
}

/** Nothing, if the task's workspace still holds its work. */
function whereWorkIs(context: Context, resumed: Part["resumed"][number]): string[] {
  const { source, task, dropped } = resumed;
  const stray = dropped ?? findStray(context.repo, resumed);
  if (!stray || ownersWorkspace(context, source, task)?.position?.task?.id === task.id) return [];
  const { command } = recordStep(resumed, stray);
  return [`The work on ${task.name} is in ${stray.ref}. To record it: ${command}`];
}

/** Undoing such an op gives the task an owner again. */
const endsAClaim = ({ changes }: Op) =>
  changes.some((change) => progressIn(change, "before")?.substate === "active");

/** Like any claim, it counts only once the remote has it. */
async function writeClaim(context: Context, workstream: string, edit: Edit<Part>): Promise<Part> {
  const remote = await sharedRemote(context);
  if (!remote || (await isOffline(context))) return context.write(workstream, edit);
  const { writeConfirmed } = await import("../../sync/confirm.ts");
  const link = await openLink(context, remote);
  return writeConfirmed(link, workstream, edit).finally(() => warnOfConflicts(context, link));
}

/** Pins the commits that restored tasks await. Gives the tasks whose commits are not here. */
async function pinWork({ store }: Context, awaited: Part["awaited"], forReal: boolean) {
  const { objects, refs } = await store.database();
  const heads = [...new Set(awaited.map(({ head }) => head))];
  const found = await Promise.all(heads.map((head) => objects.find(head)));
  const here = new Set(heads.filter((_, i) => found[i]?.type === "commit"));
  if (forReal) await refs.update(...[...here].map((to) => ({ ref: workRef(to), to })));
  return awaited.filter(({ head }) => !here.has(head)).map(({ name }) => name);
}

/** An undo restores the plan, and nothing outside it. */
function beyondReach(ops: Op[], withoutCommits: string[]): string[] {
  const changes = ops.flatMap((op) => op.changes);
  const landed = changes.filter(
    (change) => change.kind === "field" && progressIn(change, "after")?.landed,
  );
  const movedWorkspaces = changes.some(
    (change) => change.kind === "field" && progressIn(change, "after")?.substate === "active",
  );
  return [
    ops.some(({ intent }) => intent === "workstream.teardown") &&
      "Closed panes and freed workspaces do not come back; `git mu rescue list` has their work.",
    (movedWorkspaces || ops.some(endsAClaim)) && "No agent is told, and no workspace is moved.",
    landed.length > 0 && `The commits of ${plural(landed.length, "task")} stay on the target.`,
    withoutCommits.length > 0 &&
      `This clone no longer has the commits of ${someOf(withoutCommits)}.`,
  ].filter((line) => line !== false);
}
