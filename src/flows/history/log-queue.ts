import type { Version } from "../../store/version.ts";
import { Context } from "../context.ts";
import { versionsOf } from "../task/wait.ts";
import { eventsSince, latestEvents, readLogged } from "./log.ts";
import { type LogFilter, START } from "./log-query.ts";

const MAX_TIMER_MS = 2 ** 31 - 1;
const TAIL_BEGINS_WITH = 10;

export interface QueueRequest extends LogFilter {
  workstream: string | undefined;
  since: string | undefined;
  limit: number | undefined;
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
