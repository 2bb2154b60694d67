import { fileInEachCommit } from "../git/object-stream.ts";
import { applyChange, type Change } from "../model/change.ts";
import { Draft } from "../model/draft.ts";
import type { OpHeader } from "../model/op.ts";
import { EMPTY_STATE } from "../model/state.ts";
import { FILES } from "./format.ts";
import { malformed, parseRecord, type RecordReader } from "./records.ts";
import { SCHEMAS } from "./schema.ts";
import type { Store } from "./store.ts";

/** An op, and its place in the history. */
export interface StoredOp {
  commit: string;
  parents: string[];
  /** Its changes are absent if they have a file of their own; `changesOf` reads those. */
  op: OpHeader & { changes?: Change[] };
}

/**
 * The ops of the commits that `git rev-list` gives, checked, in batches. Those whose bytes lack
 * `mentioning` are passed over undecoded, which is most of the cost of a search.
 */
export async function* walkOps(
  store: Store,
  workstream: string,
  revisions: readonly string[],
  mentioning?: string,
): AsyncGenerator<StoredOp[]> {
  const what = `The op file of workstream ${workstream}`;
  for await (const files of fileInEachCommit(store.repo, revisions, FILES.op)) {
    const ops: StoredOp[] = [];
    for (const { commit, parents, content } of files) {
      if (!content) throw malformed(what, `${commit} is missing or corrupt`);
      if (mentioning && !content.includes(mentioning)) continue;
      ops.push({ commit, parents, op: parseRecord(content, SCHEMAS.op, what) });
    }
    yield ops;
  }
}

export async function changesOf(records: RecordReader, stored: StoredOp): Promise<Change[]> {
  return stored.op.changes ?? (await records.op(stored.commit)).changes;
}

/** The state that the log alone gives: every op on the first-parent chain, applied in order. */
export async function foldLog(store: Store, workstream: string, tip: string): Promise<Draft> {
  const records = await (await store.database()).records(workstream);
  await records.root(tip);
  const state = new Draft(EMPTY_STATE);
  for await (const batch of walkOps(store, workstream, ["--first-parent", "--reverse", tip])) {
    for (const stored of batch) {
      const changes = stored.op.changes ?? (await changesOf(records, stored));
      for (const change of changes) applyChange(state, change, stored.op.at);
    }
  }
  return state;
}
