import { tasksInOp } from "../../model/change-subjects.ts";
import { requireTask } from "../../model/lookup.ts";
import { TASK_NAME } from "../../model/names.ts";
import { changesOf, type StoredOp } from "../../store/history.ts";
import { findOps, lastDeleted } from "../../store/index/log-index.ts";
import { entryOf } from "../../store/log.ts";
import type { Store } from "../../store/store.ts";
import type { Version } from "../../store/version.ts";
import { acceptsClass, acceptsHeader, type LogFilter } from "./log-query.ts";

export async function matcherFor(store: Store, version: Version, filter: LogFilter) {
  const id = await idOfTask(store, version, filter.task);
  const records = await (await store.database()).records(version.workstream);
  return async (stored: StoredOp) =>
    acceptsHeader(filter, stored.op) &&
    (!id || tasksInOp(await changesOf(records, stored), stored.parents.length > 1).includes(id));
}

/** The task that has this name, or else the last one to be deleted under it. */
async function idOfTask(store: Store, version: Version, name: string | undefined) {
  if (name === undefined) return undefined;
  const mayBeDeleted = TASK_NAME.test(name) && !version.state.idOf(name);
  return (
    (mayBeDeleted && (await lastDeleted(store, version, name))) || requireTask(version, name).id
  );
}

/** The newest matches, newest first, and how many the whole log holds. */
export async function search(store: Store, version: Version, filter: LogFilter, limit: number) {
  const query = {
    accepts: acceptsClass.bind(undefined, filter),
    group: filter.group,
    taskId: await idOfTask(store, version, filter.task),
  };
  const { ops, total } = await findOps(store, version, query, limit);
  return { entries: ops.map(entryOf), total };
}
