import { step } from "../model/command.ts";
import { usageError } from "../model/errors.ts";
import { requireLive, requireTask } from "../model/lookup.ts";
import { checkName, SCRATCH, splitName } from "../model/names.ts";
import type { Plan } from "../model/plan.ts";
import { isLive } from "../model/state.ts";
import type { Task } from "../model/task.ts";
import { someOf } from "../model/text.ts";
import type { Version } from "../store/version.ts";
import { workspaceAt } from "../workspace/records.ts";
import type { Context } from "./context.ts";
import { editPlan } from "./task/edit-plan.ts";

/** A task or an agent, and the workstream that it is in. */
export interface Located {
  workstream: string;
  name: string;
}

export interface TaskInput {
  name: string;
  workstream?: string | undefined;
}

/** The workstream that the user named, by flag, by environment or by where they stand. */
export function namedWorkstream(context: Context, flag: string | undefined): string | undefined {
  const name = flag ?? (context.env.MU_WORKSTREAM || workspaceAt(context.repo)?.workstream);
  return name === undefined ? undefined : checkName("workstream", name);
}

/** Every live workstream but `scratch`. */
export async function liveWorkstreams({ store }: Context): Promise<string[]> {
  const live = (await store.readAll()).filter(({ state }) => isLive(state));
  return live.map(({ workstream }) => workstream).filter((name) => name !== SCRATCH);
}

export async function chooseWorkstream(
  context: Context,
  flag: string | undefined,
): Promise<string> {
  const named = namedWorkstream(context, flag);
  if (named) return named;
  const [only, ...others] = await liveWorkstreams(context);
  if (only && others.length === 0) return only;
  if (only) {
    throw usageError(
      "which_workstream",
      `Name a workstream with -w, or MU_WORKSTREAM: ${someOf([only, ...others], 20)}.`,
      step("see them", "workstream list"),
    );
  }
  throw usageError(
    "which_workstream",
    "There is no workstream yet. Make one, or use -w scratch.",
    step("make one", "workstream init", "main"),
  );
}

export async function readWorkstream(context: Context, flag: string | undefined): Promise<Version> {
  const version = await context.store.read(await chooseWorkstream(context, flag));
  requireLive(version);
  return version;
}

/** Resolves `name` or `workstream/name`. */
export async function locate(
  context: Context,
  kind: "task" | "agent",
  input: TaskInput,
): Promise<Located> {
  const { workstream, name } = splitName(kind, input.name);
  return { workstream: workstream ?? (await chooseWorkstream(context, input.workstream)), name };
}

export async function readTask(context: Context, input: TaskInput) {
  const { workstream, name } = await locate(context, "task", input);
  const version = await readWorkstream(context, workstream);
  return { version, task: requireTask(version, name) };
}

/** Writes one edit to the task that the input names. */
export async function editTask<T>(
  context: Context,
  input: TaskInput,
  intent: string,
  apply: (plan: Plan, task: Task) => T,
): Promise<T> {
  const { workstream, name } = await locate(context, "task", input);
  return editPlan(context, workstream, {
    intent,
    apply: (plan) => apply(plan, plan.require(name)),
  });
}

/** Another task of the same plan, named with or without its workstream. */
export function sibling(plan: Plan, text: string): Task {
  const { workstream = plan.workstream, name } = splitName("task", text);
  if (workstream === plan.workstream) return plan.require(name);
  throw usageError(
    "other_workstream",
    `${text} is not in workstream ${plan.workstream}, and an edge cannot cross workstreams.`,
  );
}
