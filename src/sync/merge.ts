import type { Conflict } from "../model/change.ts";
import { replay } from "../model/replay.ts";
import { plural } from "../model/text.ts";
import { advance, prepare, type Writer, withWriteLock } from "../store/transaction.ts";
import { packNowAndThen } from "../store/upkeep.ts";
import type { Version } from "../store/version.ts";
import { compareHistories, opsOf } from "./history.ts";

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
export function mergeCommit(writer: Writer, workstream: string, commit: string): Promise<Merged> {
  const { store, settings } = writer;
  return withWriteLock(store, workstream, async () => {
    for (;;) {
      const ours = await store.read(workstream);
      const { version, pulled } = await mergedVersion(writer, ours, commit);
      if (version === ours) return { version, pulled, conflicts: [] };
      if (!(await advance(writer, ours.tip, version))) continue;
      // A merge jumps over the counts at which a write would have had git pack.
      const passed = version.count - (version.count % OPS_BETWEEN_PACKS);
      if (passed > ours.count && passed < version.count)
        packNowAndThen(store.repo, settings, passed);
      const known = new Set(ours.state.conflicts().map(({ id }) => id));
      const conflicts = version.state.conflicts().filter(({ id }) => !known.has(id));
      return { version, pulled, conflicts };
    }
  });
}

/** The merge of a commit into a version. It moves no ref. */
export async function mergedVersion(writer: Writer, ours: Version, commit: string) {
  if (ours.tip === commit) return { version: ours, pulled: 0 };
  const database = await writer.store.database();
  const records = await database.records(ours.workstream);
  const only = await compareHistories(database.repo, records, ours.tip, commit);
  if (only.isAhead) return { version: ours, pulled: 0 };

  const theirs = await database.versionAt(ours, commit);
  const pulled = only.theirs.length;
  // A new clone takes the state, and leaves long lists of old changes to be checked when read.
  if (!ours.tip) return { version: theirs, pulled };
  const theirOps = await opsOf(only.theirs);
  if (only.ours.length === 0) return { version: theirs, pulled };

  const ourOps = await opsOf(only.ours);
  const { version } = await prepare(writer, theirs, {
    intent: "sync.merge",
    anyLife: true,
    merging: { tip: ours.tip, count: only.ours.length },
    apply(plan) {
      replay(plan, { ours: ourOps, theirs: theirOps, ourState: ours.state });
      const lost = plan.changes.filter(({ kind, after }) => kind === "conflict" && after).length;
      const conflicts = lost > 0 ? `, with ${plural(lost, "conflict")}` : "";
      plan.summary = `merge ${plural(ourOps.length, "op")}${conflicts}`;
    },
  });
  return { version, pulled };
}
