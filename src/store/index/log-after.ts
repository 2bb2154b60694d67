import { readOps, type StoredOp } from "../history.ts";
import type { Store } from "../store.ts";
import { opsAfter } from "../unseen.ts";
import type { Version } from "../version.ts";
import { LogFile } from "./log-file.ts";
import { hasIndex, type LogQuery, matchingRows, withIndex } from "./log-index.ts";
import { addRows } from "./log-rows.ts";

export interface OpsAfter {
  ops: StoredOp[];
  /** For each op, the commits whose history has been read once it has. */
  heads: string[][];
  total: number;
}

/** Up to this many ops cost less to read than to look up. */
const NEAR = 500;
/** Making the index reads the whole log, which pays only for a cursor this share of it behind. */
const FAR_SHARE = 0.1;

/**
 * The first matches that are not in the history of `heads`, parents first, and how many there are.
 * Undefined if the heads hold ops that the version does not.
 */
export async function findOpsAfter(
  store: Store,
  version: Version,
  heads: StoredOp[],
  query: LogQuery | undefined,
  limit: number,
): Promise<OpsAfter | undefined> {
  const { workstream, count } = version;
  const commits = heads.map(({ commit }) => commit);
  const withTasks = query?.taskId !== undefined;
  const pageOf = (index: LogFile) => pageAfter(index, commits, query, limit);
  const behind = count - Math.max(0, ...heads.map(({ op }) => op.count));

  const wantsFew = behind > NEAR && (limit < behind || query);
  if (wantsFew && (behind > FAR_SHARE * count || hasIndex(store, workstream, withTasks))) {
    const page = await withIndex(store, version, withTasks, (index) => {
      const found = pageOf(index);
      return found && { ...found, commits: found.rows.map((row) => index.commitAt(row)) };
    });
    return page && { ...page, ops: await readOps(store, workstream, page.commits) };
  }
  const { ops, isWithin } = await opsAfter(store, version, commits);
  if (!isWithin) return undefined;
  const records = withTasks ? await (await store.database()).records(workstream) : undefined;
  const page = pageOf(await addRows(await addRows(new LogFile(), [heads]), [ops], records));
  return page && { ...page, ops: page.rows.map((row) => ops[row - heads.length]!) };
}

function pageAfter(index: LogFile, commits: string[], query: LogQuery | undefined, limit: number) {
  const headRows = commits.map((commit) => index.rowOf(commit));
  if (!headRows.every((row) => row !== undefined)) return undefined;
  const parents = new Uint32Array(index.read("parents").buffer);
  const ends = new Uint32Array(index.read("parentEnds").buffer);
  const unread = rowsAfter(parents, ends, headRows);
  const [isMatch, matches] = [new Uint8Array(index.rows), query && matchingRows(index, query)];
  for (const row of matches ?? []) isMatch[row] = 1;
  const total = matches ? unread.reduce((sum, row) => sum + isMatch[row]!, 0) : unread.length;

  const [rows, heads, current]: [number[], string[][], Set<number>] = [[], [], new Set(headRows)];
  for (let i = 0; rows.length < Math.min(limit, total); i++) {
    const row = unread[i]!;
    for (let at = ends[row - 1] ?? 0; at < ends[row]!; at++) current.delete(parents[at]!);
    current.add(row);
    if (matches && isMatch[row] === 0) continue;
    rows.push(row);
    heads.push([...current].map((head) => index.commitAt(head)));
  }
  return { rows, heads, total };
}

/**
 * The history of the last row, which is the tip, less that of the heads. The order is that of
 * `diverge`, since the order of rows depends on when this clone learned of each. A million rows are
 * too many for its maps.
 */
function rowsAfter(parents: Uint32Array, ends: Uint32Array, heads: number[]): Uint32Array {
  const rows = ends.length;
  const [isMet, stack, order] = [
    new Uint8Array(rows),
    new Uint32Array(rows),
    new Uint32Array(rows),
  ];
  let length = 0;
  for (const root of [...heads, rows - 1]) {
    // Only the last walk counts. Those from the heads mark what has been read.
    length = 0;
    stack[0] = root;
    for (let top = isMet[root] === 0 ? 0 : -1; top >= 0; ) {
      const row = stack[top]!;
      isMet[row] = 1;
      let at = row === 0 ? 0 : ends[row - 1]!;
      while (at < ends[row]! && isMet[parents[at]!] === 1) at++;
      if (at < ends[row]!) stack[++top] = parents[at]!;
      else order[length++] = stack[top--]!;
    }
  }
  return order.subarray(0, length);
}
