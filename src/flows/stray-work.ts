import { localPath, type Repository } from "../git/repository.ts";
import { step } from "../model/command.ts";
import { conflictError } from "../model/errors.ts";
import { fullName } from "../model/lookup.ts";
import { shortId } from "../model/text.ts";
import { readJson, writeJson } from "../system/files.ts";
import type { Assignment } from "./workspace/task-base.ts";

/** A claimed task's work that its workspace may no longer hold, and that the plan does not name. */
export interface StrayWork {
  base: string;
  /** Pins its head. */
  ref: string;
}

const pathOf = (repo: Repository, taskId: string) => localPath(repo, "stray", `${taskId}.json`);

export function rememberStray(repo: Repository, taskId: string, work: StrayWork): void {
  writeJson(pathOf(repo, taskId), { ...work, at: Date.now() });
}

/** Only what was put aside during the task's present claim. */
export function findStray(repo: Repository, { task }: Assignment): StrayWork | undefined {
  if (task.progress.substate !== "active") return undefined;
  const found = readJson<StrayWork & { at: number }>(pathOf(repo, task.id));
  return found && found.at >= task.progress.since ? found : undefined;
}

export const recordStep = ({ source, task }: Assignment, { base, ref }: StrayWork) =>
  step("record it", "task close", fullName(source, task), "--commits", `${shortId(base)}..${ref}`);

/** For a close that is about to record no commits. */
export function refuseIfStray(repo: Repository, assignment: Assignment): void {
  const stray = findStray(repo, assignment);
  if (!stray) return;
  const { source, task } = assignment;
  throw conflictError(
    "work_elsewhere",
    `The work on ${task.name} is in ${stray.ref} and in no workspace, so this close would leave it out.`,
    recordStep(assignment, stray),
    step("or close it with no commits", "task close", fullName(source, task), "--force"),
  );
}
