import { gitLines } from "../git/run.ts";
import type { Store } from "./store.ts";
import { keepRecent, type LogEntry, RECENT_ENTRIES, type Version } from "./version.ts";

const BATCH = 500;

/** The newest `limit` entries, newest first. The usual few come from the index. */
export async function newestEntries(
  store: Store,
  version: Version,
  limit: number,
): Promise<LogEntry[]> {
  const wanted = Math.min(limit, version.count);
  if (version.recent && version.recent.length >= wanted) return version.recent.slice(0, wanted);
  const entries: LogEntry[] = [];
  const reading = Math.min(Math.max(wanted, RECENT_ENTRIES), version.count);
  for await (const entry of logEntries(store, version, { limit: reading })) entries.push(entry);
  if (!version.recent) store.remember({ ...version, recent: keepRecent(entries) });
  return entries.slice(0, wanted);
}

/** The log, newest first. With `after`, only the ops that the history up to that commit lacks. */
export async function* logEntries(
  store: Store,
  { workstream, tip }: Version,
  { after, limit }: { after?: string | undefined; limit?: number } = {},
): AsyncGenerator<LogEntry> {
  if (!tip || tip === after) return;
  const bounds = [limit ? `--max-count=${limit}` : [], tip, after ? `^${after}` : []].flat();
  const commits = await gitLines(store.repo, ["rev-list", ...bounds, "--"]);
  const records = await (await store.database()).records(workstream);
  for (let start = 0; start < commits.length; start += BATCH) {
    const batch = commits.slice(start, start + BATCH);
    yield* await Promise.all(
      batch.map(async (commit) => ({ ...(await records.header(commit)), commit })),
    );
  }
}
