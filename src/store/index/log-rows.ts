import type { Change } from "../../model/change.ts";
import { tasksInOp } from "../../model/change-subjects.ts";
import { changesOf, type StoredOp } from "../history.ts";
import type { RecordReader } from "../records.ts";
import type { LogFile, OpClass } from "./log-file.ts";

/** A parent is nearly always among the last few rows. Any other is searched for. */
const MAX_NEAR_ROWS = 10_000;

export const deletion = (name: string, id: string) => `-${name}=${id}`;

/**
 * Appends ops, which come parents first. With `records`, it also notes each one's tasks. A parent that
 * has no row is left out.
 */
export async function addRows(
  index: LogFile,
  batches: AsyncIterable<StoredOp[]> | StoredOp[][],
  records?: RecordReader,
): Promise<LogFile> {
  const places = new Map(index.classes.map((each, place) => [keyOf(each), place]));
  const placeOf = ({ op: { intent, kind, actor } }: StoredOp) => {
    const key = keyOf({ intent, kind, actor });
    if (!places.has(key)) places.set(key, index.classes.push({ intent, kind, actor }) - 1);
    return places.get(key)!;
  };
  const nearRows = new Map<string, number>();

  for await (const batch of batches) {
    if (nearRows.size > MAX_NEAR_ROWS) nearRows.clear();
    let [groups, tasks] = ["", ""];
    const earlierParents = index.size("parents") / Uint32Array.BYTES_PER_ELEMENT;
    const parents: number[] = [];
    const parentEnds = new Uint32Array(batch.length);
    for (const [i, stored] of batch.entries()) {
      const row = index.rows + i;
      const rows = stored.parents.flatMap((id) => nearRows.get(id) ?? index.rowOf(id) ?? []);
      nearRows.set(stored.commit, row);
      parentEnds[i] = earlierParents + parents.push(...rows);
      groups += `\n${row} ${stored.op.group}`;
      const changes = records ? (stored.op.changes ?? (await changesOf(records, stored))) : [];
      const terms = termsOf(changes, stored.parents.length > 1);
      if (terms.length > 0) tasks += `\n${row} ${terms.join(" ")}`;
    }
    index.append(batch.length, {
      commits: Buffer.from(batch.map(({ commit }) => commit).join(""), "hex"),
      parents: Buffer.from(Uint32Array.from(parents).buffer),
      parentEnds: Buffer.from(parentEnds.buffer),
      times: Buffer.from(Float64Array.from(batch, ({ op }) => op.at).buffer),
      classes: Buffer.from(Uint32Array.from(batch, placeOf).buffer),
      groups: Buffer.from(groups),
      tasks: Buffer.from(tasks),
    });
  }
  return index;
}

const keyOf = ({ intent, kind, actor }: OpClass) => JSON.stringify([intent, kind, actor]);

function termsOf(changes: Change[], isMerge: boolean): string[] {
  const deletions = changes.flatMap((change) =>
    change.kind === "task" && change.before ? deletion(change.before.task.name, change.id) : [],
  );
  return [...new Set(tasksInOp(changes, isMerge)), ...deletions];
}
