import { diverge, type HistoryNode } from "../model/replay-history.ts";
import { readOp, SHORT_WALK, type StoredOp, walkOps } from "./history.ts";
import type { Store } from "./store.ts";
import type { Version } from "./version.ts";

type Node = HistoryNode & { stored?: StoredOp };

/** Stands for all of the heads at once. */
const SEEN = "seen";

/**
 * The ops of a version that are not in the history of `heads`, parents first. No clock has a say.
 * `isWithin` is false if the heads hold ops that the version does not.
 */
export async function opsAfter(
  store: Store,
  { workstream, tip, count }: Version,
  heads: string[],
): Promise<{ ops: StoredOp[]; isWithin: boolean }> {
  if (!tip || heads.join() === tip) return { ops: [], isWithin: !!tip || heads.length === 0 };
  const records = await (await store.database()).records(workstream);
  const nodes = new Map<string, Node>();
  const keep = (stored: StoredOp): Node => {
    const node = { commit: stored.commit, parents: stored.parents, count: stored.op.count, stored };
    nodes.set(node.commit, node);
    return node;
  };
  const read = async (commit: string) => keep(await readOp(records, commit));
  nodes.set(SEEN, { commit: SEEN, parents: heads, count: Number.POSITIVE_INFINITY });

  const seenCounts = (await Promise.all(heads.map(read))).map((node) => node.count);
  if (count - Math.max(0, ...seenCounts) > SHORT_WALK) {
    const range = [tip, ...heads.map((head) => `^${head}`)];
    for await (const batch of walkOps(store, workstream, range)) batch.forEach(keep);
  }
  const load = async (commit: string) => nodes.get(commit) ?? read(commit);
  const { ours, theirs } = await diverge(load, tip, SEEN);
  return { ops: ours.flatMap(({ stored }) => stored ?? []), isWithin: theirs.length === 1 };
}
