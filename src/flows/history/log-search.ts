import { requireTask } from "../../model/lookup.ts";
import { TASK_NAME } from "../../model/names.ts";
import { findOps, type LogQuery, lastDeleted } from "../../store/index/log-index.ts";
import { entryOf } from "../../store/log.ts";
import type { Store } from "../../store/store.ts";
import type { Version } from "../../store/version.ts";
import { acceptsClass, type LogFilter } from "./log-query.ts";

export async function queryFor(
  store: Store,
  version: Version,
  filter: LogFilter,
): Promise<LogQuery> {
  return {
    accepts: acceptsClass.bind(undefined, filter),
    group: filter.group,
    taskId: await idOfTask(store, version, filter.task),
  };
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
  const query = await queryFor(store, version, filter);
  const { ops, total } = await findOps(store, version, query, limit);
  return { entries: ops.map(entryOf), total };
}
