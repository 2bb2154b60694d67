import { join } from "node:path";
import { countTasks, type Page, readyTasks } from "../../model/queries.ts";
import { bestRows } from "../../model/ranking.ts";
import { tasksById } from "../../model/state.ts";
import { memo } from "../../system/memo.ts";
import type { Store } from "../store.ts";
import type { Version } from "../version.ts";
import { INDEX_VERSION } from "./layout.ts";

const MAX_KEPT = 50;

/** `readyTasks`, kept until the next write, since breaking a wide tie walks the whole graph. */
export async function bestTasks(store: Store, version: Version, limit: number): Promise<Page> {
  const { workstream, state, tip } = version;
  const { ready } = countTasks(state);
  if (limit > MAX_KEPT) return readyTasks(state, limit);
  const path = join(store.indexDirectory(workstream), `best-${limit}`);
  const rank = () => bestRows(state.graph(), limit).map(state.graph().idAt);
  return {
    tasks: tasksById(state, await memo(path, `${INDEX_VERSION} ${tip}`, rank)),
    total: ready,
  };
}
