import { listTasks, tasksWithAttempts } from "../model/queries.ts";
import type { Version } from "../store/version.ts";

export function headsInUse({ state }: Version): string[] {
  return tasksWithAttempts(state).flatMap(({ progress }) => progress.work?.head ?? []);
}

export function landedHeads({ state }: Version): string[] {
  const { tasks } = listTasks(state, { substates: ["done"] });
  return tasks.flatMap(({ progress }) => (progress.landed && progress.work?.head) || []);
}
