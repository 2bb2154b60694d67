import { step } from "../../model/command.ts";
import { usageError } from "../../model/errors.ts";
import { OID } from "../../model/names.ts";
import { readOp, type StoredOp } from "../../store/history.ts";
import { findOpsAfter } from "../../store/index/log-after.ts";
import { entryOf } from "../../store/log.ts";
import type { Store } from "../../store/store.ts";
import type { Version } from "../../store/version.ts";
import { isFiltered, type LogFilter, type Matches, START } from "./log-query.ts";
import { queryFor } from "./log-search.ts";

// A cursor names the commits whose history has been read: one, or several while it stands inside
// a merge. A workstream's history only grows, so a cursor never goes stale.
const SEPARATOR = ".";

/** The oldest matches after a cursor, parents first, each with the cursor that follows it. */
export async function matchesAfter(
  store: Store,
  version: Version,
  since: string,
  filter: LogFilter,
  limit: number,
): Promise<Matches> {
  const { workstream } = version;
  const records = await (await store.database()).records(workstream);
  const { objects } = records;
  const heads: StoredOp[] = [];
  for (const head of new Set(since === START ? [] : since.split(SEPARATOR))) {
    const isCommit = OID.test(head) && (await objects.find(head))?.type === "commit";
    if (!isCommit || !(await objects.root(head)).has("op")) throw badCursor(workstream, since);
    heads.push(await readOp(records, head));
  }
  const query = isFiltered(filter) ? await queryFor(store, version, filter) : undefined;
  const page = await findOpsAfter(store, version, heads, query, limit);
  if (!page) throw badCursor(workstream, since);
  const entries = page.ops.map((stored, i) => ({
    ...entryOf(stored),
    cursor: page.heads[i]?.join(SEPARATOR),
  }));
  return { entries, total: page.total };
}

function badCursor(workstream: string, since: string) {
  return usageError(
    "bad_cursor",
    `${JSON.stringify(since.slice(0, 80))} is not a cursor in this clone's log of ${workstream}.`,
    step("read from the start", "log", "--since", START, "-w", workstream),
  );
}
