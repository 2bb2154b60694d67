import type { Change } from "../../model/change.ts";
import { tasksIn } from "../../model/change-subjects.ts";
import { requireTask } from "../../model/lookup.ts";
import { changesOf, type StoredOp, walkOps } from "../../store/history.ts";
import { entryOf } from "../../store/log.ts";
import type { Store } from "../../store/store.ts";
import type { LogEntry, Version } from "../../store/version.ts";
import type { LogFilter } from "./log.ts";

/** The kind of every op that is not an appended line. */
const EVENT = "event";

export type Matcher = (stored: StoredOp) => boolean | Promise<boolean>;

export async function matcherFor(store: Store, version: Version, filter: LogFilter) {
  const { kind, intent, group, actor, task } = filter;
  const matchesHeader: Matcher = ({ op }) =>
    (!kind || (op.kind ?? EVENT) === kind) &&
    (!intent || `${op.intent}.`.startsWith(`${intent}.`)) &&
    (!group || op.group.startsWith(group)) &&
    (!actor || op.actor === actor);
  if (task === undefined) return matchesHeader;

  const records = await (await store.database()).records(version.workstream);
  const id = await idOfTask(store, version, task);
  const matches: Matcher = async (stored) => {
    if (!matchesHeader(stored)) return false;
    // The rest of a merge repeats ops that are in the log already.
    const isNews = (change: Change) => stored.parents.length < 2 || change.kind === "conflict";
    const changes = await changesOf(records, stored);
    return changes.some((change) => isNews(change) && tasksIn(change).includes(id));
  };
  return matches;
}

/** The task that has this name, or else the last one to be deleted under it. */
async function idOfTask(store: Store, version: Version, name: string): Promise<string> {
  const { workstream, state, tip } = version;
  if (!tip || state.idOf(name)) return requireTask(version, name).id;
  const records = await (await store.database()).records(workstream);
  for await (const batch of walkOps(store, workstream, [tip])) {
    for (const stored of batch) {
      for (const change of await changesOf(records, stored)) {
        if (change.kind === "task" && change.before?.task.name === name) return change.id;
      }
    }
  }
  return requireTask(version, name).id;
}

/** The newest matches, newest first, and how many the whole log holds. */
export async function search(store: Store, version: Version, filter: LogFilter, limit: number) {
  const { workstream, tip } = version;
  const matches = await matcherFor(store, version, filter);
  const { group, intent, actor, kind } = filter;
  const mentioning = group ?? intent ?? actor ?? (kind === EVENT ? undefined : kind);
  const entries: LogEntry[] = [];
  let total = 0;
  for await (const batch of tip ? walkOps(store, workstream, [tip], mentioning) : []) {
    for (const stored of batch) {
      if ((await matches(stored)) && ++total <= limit) entries.push(entryOf(stored));
    }
  }
  return { entries, total };
}
