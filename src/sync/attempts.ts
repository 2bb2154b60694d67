import { localPath } from "../git/repository.ts";
import { allTasks, listTasks } from "../model/queries.ts";
import { tasksById } from "../model/state.ts";
import type { Task } from "../model/task.ts";
import { Snapshot } from "../store/index/snapshot.ts";
import type { Store } from "../store/store.ts";
import type { Version } from "../store/version.ts";
import { readText, writeAtomically } from "../system/files.ts";

const awaitedHead = ({ progress }: Task) => (progress.landed ? [] : (progress.work?.head ?? []));

/** The heads that some task may yet land, or start its next attempt from. */
export function headsInUse(store: Store, version: Version): string[] {
  const changed = version.state.delta().tasks.map(([id]) => id);
  return tasksById(version.state, [...idsWithWork(store, version), ...changed]).flatMap(
    awaitedHead,
  );
}

export function landedHeads({ state }: Version): string[] {
  const { tasks } = listTasks(state, { substates: ["done"] });
  return tasks.flatMap(({ progress }) => (progress.landed && progress.work?.head) || []);
}

/** Finding these decodes every task, so the answer is kept for as long as the index's snapshot. */
function idsWithWork({ repo }: Store, { workstream, state: { base } }: Version): string[] {
  if (!(base instanceof Snapshot)) return [];
  const path = localPath(repo, "index", `${workstream}.work`);
  const [snapshot, ...kept] = readText(path)?.split("\n") ?? [];
  if (snapshot === base.info.file) return kept;
  const ids = allTasks(base).flatMap((task) => (awaitedHead(task).length > 0 ? task.id : []));
  writeAtomically(path, [base.info.file, ...ids].join("\n"));
  return ids;
}
