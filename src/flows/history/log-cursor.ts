import { step } from "../../model/command.ts";
import { usageError } from "../../model/errors.ts";
import { OID } from "../../model/names.ts";
import { entryOf } from "../../store/log.ts";
import type { Store } from "../../store/store.ts";
import { opsAfter } from "../../store/unseen.ts";
import type { Version } from "../../store/version.ts";
import { type LogFilter, type Matches, START } from "./log-query.ts";
import { matcherFor } from "./log-search.ts";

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
  const heads = new Set(since === START ? [] : since.split(SEPARATOR));
  const { objects } = await store.database();
  for (const head of heads) {
    const isCommit = OID.test(head) && (await objects.find(head))?.type === "commit";
    if (!isCommit || !(await objects.root(head)).has("op")) throw badCursor(workstream, since);
  }
  const { ops, isWithin } = await opsAfter(store, version, [...heads]);
  if (!isWithin) throw badCursor(workstream, since);

  const matches = await matcherFor(store, version, filter);
  const entries: Matches["entries"] = [];
  let total = 0;
  for (const stored of ops) {
    for (const parent of stored.parents) heads.delete(parent);
    heads.add(stored.commit);
    if ((await matches(stored)) && ++total <= limit)
      entries.push({ ...entryOf(stored), cursor: [...heads].join(SEPARATOR) });
  }
  return { entries, total };
}

function badCursor(workstream: string, since: string) {
  return usageError(
    "bad_cursor",
    `${JSON.stringify(since.slice(0, 80))} is not a cursor in this clone's log of ${workstream}.`,
    step("read from the start", "log", "--since", START, "-w", workstream),
  );
}
