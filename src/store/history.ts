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

/** Past this, two git processes cost less than reading the ops one by one. */
export const SHORT_WALK = 12;
const COMMITS_PER_COMMAND = 2000;

/** The ops of the commits that `git rev-list` gives, checked, in batches. */
export async function* walkOps(
  store: Store,
  workstream: string,
  revisions: readonly string[],
): AsyncGenerator<StoredOp[]> {
  const what = `The op file of workstream ${workstream}`;
  for await (const files of fileInEachCommit(store.repo, revisions, FILES.op)) {
    const ops: StoredOp[] = [];
    for (const { commit, parents, content } of files) {
      if (!content) throw malformed(what, `${commit} is missing or corrupt`);
      ops.push({ commit, parents, op: parseRecord(content, SCHEMAS.op, what) });
    }
    yield ops;
  }
}

export async function readOp(records: RecordReader, commit: string): Promise<StoredOp> {
  const { parents } = await records.objects.commit(commit);
  const op = await records.read("op", (await records.root(commit)).get(FILES.op));
  return { commit, parents, op };
}

/** The ops of these commits, in the same order. */
export async function readOps(store: Store, workstream: string, commits: string[]) {
  const records = await (await store.database()).records(workstream);
  if (commits.length <= SHORT_WALK) return Promise.all(commits.map((id) => readOp(records, id)));
  const batches: StoredOp[][] = [];
  for (let from = 0; from < commits.length; from += COMMITS_PER_COMMAND) {
    const some = ["--no-walk=unsorted", ...commits.slice(from, from + COMMITS_PER_COMMAND)];
    for await (const batch of walkOps(store, workstream, some)) batches.push(batch);
  }
  return batches.flat();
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
