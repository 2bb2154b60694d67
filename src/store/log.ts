import type { StoredOp } from "./history.ts";
import type { Store } from "./store.ts";
import { keepRecent, type LogEntry, RECENT_ENTRIES, type Version } from "./version.ts";

export function entryOf({ commit, op: { changes: _changes, ...header } }: StoredOp): LogEntry {
  return { ...header, commit };
}

/** The entries since a commit, oldest first, if the index has them and each follows the last alone. */
export function recentSince({ recent, count }: Version, commit: string): LogEntry[] | undefined {
  const seen = recent?.findIndex((entry) => entry.commit === commit) ?? -1;
  const isLine = recent?.slice(0, seen + 1).every((entry, i) => entry.count === count - i);
  return seen >= 0 && isLine ? recent?.slice(0, seen).reverse() : undefined;
}

/** The newest `limit` entries, newest first. The usual few come from the index. */
export async function newestEntries(
  store: Store,
  version: Version,
  limit: number,
): Promise<LogEntry[]> {
  const { workstream, tip, count, recent } = version;
  const wanted = Math.min(limit, count);
  if (!tip || (recent && recent.length >= wanted)) return recent?.slice(0, wanted) ?? [];
  const { walkOps } = await import("./history.ts");
  const entries: LogEntry[] = [];
  const reading = Math.min(Math.max(wanted, RECENT_ENTRIES), count, 2 ** 31 - 1);
  for await (const batch of walkOps(store, workstream, [`--max-count=${reading}`, tip])) {
    for (const stored of batch) entries.push(entryOf(stored));
  }
  if (!recent) store.remember({ ...version, recent: keepRecent(entries) });
  return entries.slice(0, wanted);
}
