import { step } from "../../model/command.ts";
import { usageError } from "../../model/errors.ts";
import { OID } from "../../model/names.ts";
import { entryOf } from "../../store/log.ts";
import { opsAfter } from "../../store/unseen.ts";
import type { Version } from "../../store/version.ts";
import { Context } from "../context.ts";
import { versionsOf } from "../task/wait.ts";
import { type LogFilter, type LogPage, latestEvents, readLogged, START } from "./log.ts";
import { matcherFor } from "./log-search.ts";

// A cursor names the commits whose history has been read: one, or several while it stands inside
// a merge. A workstream's history only grows, so a cursor never goes stale.
const SEPARATOR = ".";
const MAX_TIMER_MS = 2 ** 31 - 1;
const TAIL_BEGINS_WITH = 10;

export interface QueueRequest extends LogFilter {
  workstream: string | undefined;
  since: string | undefined;
  limit: number | undefined;
}

/** The oldest matches after a cursor, parents first, and the cursor from which to go on. */
export async function eventsSince(
  { store }: Context,
  version: Version,
  since: string,
  { limit = Number.POSITIVE_INFINITY, ...filter }: QueueRequest,
): Promise<LogPage> {
  const { workstream, tip } = version;
  const heads = new Set(since === START ? [] : since.split(SEPARATOR));
  const { objects } = await store.database();
  for (const head of heads) {
    const isCommit = OID.test(head) && (await objects.find(head))?.type === "commit";
    if (!isCommit || !(await objects.root(head)).has("op")) throw badCursor(workstream, since);
  }
  const { ops, isWithin } = await opsAfter(store, version, [...heads]);
  if (!isWithin) throw badCursor(workstream, since);

  const matches = await matcherFor(store, version, filter);
  const entries: LogPage["entries"] = [];
  let total = 0;
  for (const stored of ops) {
    for (const parent of stored.parents) heads.delete(parent);
    heads.add(stored.commit);
    if (!(await matches(stored)) || ++total > limit) continue;
    entries.push({ ...entryOf(stored), cursor: [...heads].join(SEPARATOR) });
  }
  const cursor = (total > limit ? entries.at(-1)?.cursor : tip) ?? since;
  return { workstream, entries, total, cursor };
}

function badCursor(workstream: string, since: string) {
  return usageError(
    "bad_cursor",
    `${JSON.stringify(since.slice(0, 80))} is not a cursor in this clone's log of ${workstream}.`,
    step("read from the start", "log", "--since", START, "-w", workstream),
  );
}

/** Gives what is there, then each page of what comes, from this clone or through the remote. */
export async function* followEvents(context: Context, request: QueueRequest) {
  const first = await readLogged(context, request.workstream).catch(() => undefined);
  let since = request.since;
  const pageAt = async (version: Version) => {
    const page =
      since === undefined
        ? await latestEvents(context, version, request, request.limit ?? TAIL_BEGINS_WITH)
        : await eventsSince(context, version, since, { ...request, limit: undefined });
    since = page.cursor;
    return page;
  };
  // A watcher that was away must still hear of a teardown, which `versionsOf` would refuse.
  if (first) yield await pageAt(first);
  for await (const version of versionsOf(context, first?.workstream ?? request.workstream)) {
    yield await pageAt(version);
  }
}

/** Blocks until something matches. With no cursor, only what comes from now on counts. */
export async function awaitEvents(context: Context, request: QueueRequest, timeoutMs: number) {
  const { feedback, session } = context;
  const start = await readLogged(context, request.workstream);
  let page = await eventsSince(context, start, request.since ?? start.tip ?? START, request);
  if (page.total > 0) return { ...page, timedOut: false };

  const timeUp = timeoutMs
    ? AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), MAX_TIMER_MS))
    : undefined;
  const signal = AbortSignal.any([timeUp ?? [], feedback.signal ?? []].flat());
  const waiting = new Context(session, {
    warn: (message) => feedback.warn(message),
    progress: (message) => feedback.progress(message),
    signal,
  });
  try {
    for await (const version of versionsOf(waiting, start.workstream)) {
      page = await eventsSince(context, version, page.cursor, request);
      if (page.total > 0) break;
    }
  } catch (error) {
    if (error !== timeUp?.reason) throw error;
  }
  return { ...page, timedOut: page.total === 0 };
}
