import type { Conflict } from "../model/change.ts";
import { replay } from "../model/replay.ts";
import type { Divergence } from "../model/replay-history.ts";
import { plural } from "../model/text.ts";
import { advance, prepare, type Writer, withWriteLock } from "../store/transaction.ts";
import { packNowAndThen } from "../store/upkeep.ts";
import { keepRecent, type LogEntry, RECENT_ENTRIES, type Version } from "../store/version.ts";
import { History, type OpNode, opsOf } from "./history.ts";

export interface Merged {
  version: Version;
  /** How many ops were new to this clone. */
  pulled: number;
  /** The conflict records that are new to this clone. */
  conflicts: Conflict[];
}

const OPS_BETWEEN_PACKS = 100;

/**
 * Merges a commit that is already in this repository into a workstream; what it holds stands.
 * Afterwards it is on the tip's first-parent chain, unless the tip was behind it and is now it.
 * A commit that breaks the format is refused, and nothing changes.
 */
export function mergeCommit(
  writer: Writer,
  workstream: string,
  commit: string,
  known?: History,
): Promise<Merged> {
  const { store, settings } = writer;
  return withWriteLock(store, workstream, async () => {
    for (;;) {
      const ours = await store.read(workstream);
      const { version, pulled } = await mergedVersion(writer, ours, commit, known);
      if (version === ours) return { version, pulled, conflicts: [] };
      if (!(await advance(writer, ours.tip, version, { indexLater: true }))) continue;
      // A merge jumps over the counts at which a write would have had git pack.
      const passed = version.count - (version.count % OPS_BETWEEN_PACKS);
      if (passed > ours.count && passed < version.count)
        packNowAndThen(store.repo, settings, passed);
      const seen = new Set(ours.state.conflicts().map(({ id }) => id));
      const conflicts = version.state.conflicts().filter(({ id }) => !seen.has(id));
      return { version, pulled, conflicts };
    }
  });
}

/** The newest entries of their log, if it only carries ours on in a line. */
function recentAfter({ recent }: Version, only: Divergence<OpNode>): LogEntry[] | null {
  const newest = only.theirs.slice(0, RECENT_ENTRIES);
  if (only.ours.length > 0 || newest.some(({ parents }) => parents.length > 1)) return null;
  const entries = newest.map(({ commit, header }) => ({ ...header, commit }));
  return recent && keepRecent([...entries, ...recent]);
}

/** The merge of a commit into a version. It moves no ref. */
export async function mergedVersion(
  writer: Writer,
  ours: Version,
  commit: string,
  known?: History,
) {
  if (ours.tip === commit) return { version: ours, pulled: 0 };
  const database = await writer.store.database();
  const history = known ?? new History(await database.records(ours.workstream));
  const only = await history.compare(ours.tip, commit);
  if (only.isAhead) return { version: ours, pulled: 0 };

  // From where the two sides parted, only their changes need reading.
  const shared = only.ours.length > 0 ? writer.store.lastShared(ours.workstream) : undefined;
  const near = shared && only.ours[0]?.parents[0] === shared.tip ? shared : ours;
  const objects = known?.records.objects ?? database.objects;
  const read = await database.versionAt(near, commit, objects);
  const theirs = { ...read, recent: recentAfter(ours, only) };
  const pulled = only.theirs.length;
  // A new clone takes the state, and leaves long lists of old changes to be checked when read.
  if (!ours.tip) return { version: theirs, pulled };
  const theirOps = await opsOf(only.theirs);
  if (only.ours.length === 0) return { version: theirs, pulled };

  const ourOps = await opsOf(only.ours);
  const { version } = await prepare(
    writer,
    theirs,
    {
      intent: "sync.merge",
      anyLife: true,
      merging: { tip: ours.tip, count: only.ours.length },
      apply(plan) {
        replay(plan, { ours: ourOps, theirs: theirOps, ourState: ours.state });
        const lost = plan.changes.filter(({ kind, after }) => kind === "conflict" && after).length;
        const conflicts = lost > 0 ? `, with ${plural(lost, "conflict")}` : "";
        plan.summary = `merge ${plural(ourOps.length, "op")}${conflicts}`;
      },
    },
    objects,
  );
  return { version, pulled };
}
