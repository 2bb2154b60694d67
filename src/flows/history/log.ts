import { usageError } from "../../model/errors.ts";
import { checkText } from "../../model/limits.ts";
import { requireLive } from "../../model/lookup.ts";
import { NAME } from "../../model/names.ts";
import { newestEntries, recentSince } from "../../store/log.ts";
import type { LogEntry, Version } from "../../store/version.ts";
import type { Context } from "../context.ts";
import { chooseWorkstream } from "../scope.ts";
import {
  acceptsHeader,
  isFiltered,
  type LogFilter,
  type LogPage,
  type Matches,
  START,
} from "./log-query.ts";

/** A log can be read after its workstream is torn down. */
export async function readLogged(context: Context, flag: string | undefined): Promise<Version> {
  const version = await context.store.read(await chooseWorkstream(context, flag));
  if (!version.tip) requireLive(version);
  return version;
}

/** The newest entries that match, and a cursor past the whole log. */
export async function latestEvents(
  { store }: Context,
  version: Version,
  filter: LogFilter,
  limit: number,
): Promise<LogPage> {
  const { entries, total } = isFiltered(filter)
    ? await (await import("./log-search.ts")).search(store, version, filter, limit)
    : { entries: await newestEntries(store, version, limit), total: version.count };
  const { workstream, tip } = version;
  return { workstream, entries: entries.toReversed(), total, cursor: tip ?? START };
}

/** The oldest matches after a cursor, parents first, and the cursor from which to go on. */
export async function eventsSince(
  { store }: Context,
  version: Version,
  since: string,
  { limit = Number.POSITIVE_INFINITY, ...filter }: LogFilter & { limit: number | undefined },
): Promise<LogPage> {
  const { workstream, tip } = version;
  const recent = filter.task === undefined ? recentSince(version, since) : undefined;
  const matches = recent?.filter((op) => acceptsHeader(filter, op));
  const { entries, total }: Matches = matches
    ? { entries: matches.slice(0, limit).map(withCursor), total: matches.length }
    : await (await import("./log-cursor.ts")).matchesAfter(store, version, since, filter, limit);
  const cursor = (total > limit ? entries.at(-1)?.cursor : tip) ?? since;
  return { workstream, entries, total, cursor };
}

const withCursor = (entry: LogEntry) => ({ ...entry, cursor: entry.commit });

export async function appendLine(
  context: Context,
  flag: string | undefined,
  { text, kind }: { text: string; kind: string },
): Promise<string> {
  if (!NAME.test(kind)) {
    const shown = JSON.stringify(kind.slice(0, 80));
    throw usageError("bad_name", `${shown} is not a valid kind. Use a lower-case word.`);
  }
  const workstream = await chooseWorkstream(context, flag);
  await context.write(workstream, {
    intent: "log.append",
    apply(plan) {
      plan.line = { text: checkText("note", text), kind };
      plan.summary = `${kind}: ${text}`;
    },
  });
  return workstream;
}
