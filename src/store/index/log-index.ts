import { join } from "node:path";
import type { Change } from "../../model/change.ts";
import { tasksInOp } from "../../model/change-subjects.ts";
import { ID_LENGTH } from "../../model/task.ts";
import { changesOf, readOps, type StoredOp, walkOps } from "../history.ts";
import type { Store } from "../store.ts";
import type { Version } from "../version.ts";
import { LOG_FILES } from "./layout.ts";
import { LogFile, type OpSort } from "./log-file.ts";

export interface LogQuery {
  accepts?: (sort: OpSort) => boolean;
  /** A group's id, or the start of one. */
  group?: string | undefined;
  taskId?: string | undefined;
}

/** Each search reads the ops since the index was saved, until they are this many, or this large. */
const MAX_UNSAVED_OPS = 128;
const MAX_UNSAVED_BYTES = 16 * 1024;
const NEWLINE = 10;

/** The newest matches, newest first, and how many the whole log holds. */
export async function findOps(store: Store, version: Version, query: LogQuery, limit: number) {
  const { accepts = () => true, group, taskId } = query;
  const { commits, total } = await withIndex(store, version, taskId !== undefined, (index) => {
    const isAccepted = index.sorts.map(accepts);
    const sorts = new Uint32Array(index.read("sorts").buffer);
    const [some, others] = [
      group && rowsWith(index.read("groups"), group),
      taskId && rowsWith(index.read("tasks"), taskId),
    ].filter((rows) => rows instanceof Set);
    const candidates = some && [...some].filter((row) => others?.has(row) ?? true);

    const width = (version.tip?.length ?? 0) / 2;
    const found = { commits: [] as string[], total: 0 };
    for (let i = (candidates ?? sorts).length - 1; i >= 0; i--) {
      const row = candidates ? candidates[i]! : i;
      if (!isAccepted[sorts[row]!] || ++found.total > limit) continue;
      found.commits.push(index.read("commits", row * width, (row + 1) * width).toString("hex"));
    }
    return found;
  });
  return { ops: await readOps(store, version.workstream, commits), total };
}

/** The id of the last task that was deleted under this name. */
export function lastDeleted(store: Store, version: Version, name: string) {
  return withIndex(store, version, true, (index) => {
    const [terms, term] = [index.read("tasks"), ` ${deletion(name, "")}`];
    const at = terms.lastIndexOf(term) + term.length;
    return at < term.length ? undefined : terms.toString("latin1", at, at + ID_LENGTH);
  });
}

const deletion = (name: string, id: string) => `-${name}=${id}`;

/** The rows that have a term which starts with these hex digits, in order. */
function rowsWith(terms: Buffer, digits: string): Set<number> {
  const rows = new Set<number>();
  if (!/^[0-9a-f]+$/.test(digits)) return rows;
  const sought = Buffer.from(` ${digits}`);
  for (let at = terms.indexOf(sought); at >= 0; at = terms.indexOf(sought, at + 1)) {
    const start = terms.lastIndexOf(NEWLINE, at) + 1;
    rows.add(Number(terms.toString("latin1", start, terms.indexOf(" ", start))));
  }
  return rows;
}

/** Tasks take reading every change, so they have an index of their own, made only if it is needed. */
async function withIndex<T>(
  store: Store,
  version: Version,
  withTasks: boolean,
  use: (index: LogFile) => T,
): Promise<T> {
  const { workstream, tip, count } = version;
  const path = join(store.indexDirectory(workstream), LOG_FILES[withTasks ? "tasks" : "ops"]);
  const catchUp = (index: LogFile) => addOps(store, version, index, withTasks);
  const saved = LogFile.open(path);
  try {
    // The rows add up only if the saved tip is in this one's history. It may even have been pruned.
    const extended = saved && (await catchUp(saved).catch(() => undefined));
    const index = extended?.rows === count ? extended : await catchUp(new LogFile());
    const unsaved = index.addedBytes("sorts") / Uint32Array.BYTES_PER_ELEMENT;
    const isDue = unsaved > MAX_UNSAVED_OPS || index.addedBytes("tasks") > MAX_UNSAVED_BYTES;
    if (tip && (isDue || (saved && index !== saved))) index.save(path, tip);
    return use(index);
  } finally {
    saved?.close();
  }
}

async function addOps(store: Store, version: Version, index: LogFile, withTasks: boolean) {
  const { workstream, tip } = version;
  if (!tip || tip === index.savedTip) return index;
  const records = await (await store.database()).records(workstream);
  const places = new Map(index.sorts.map((sort, place) => [keyOf(sort), place]));
  const placeOf = ({ op: { intent, kind, actor } }: StoredOp) => {
    const key = keyOf({ intent, kind, actor });
    if (!places.has(key)) places.set(key, index.sorts.push({ intent, kind, actor }) - 1);
    return places.get(key)!;
  };

  const range = ["--reverse", tip, ...(index.savedTip ? [`^${index.savedTip}`] : [])];
  for await (const batch of walkOps(store, workstream, range)) {
    let [groups, tasks] = ["", ""];
    for (const [i, stored] of batch.entries()) {
      groups += `\n${index.rows + i} ${stored.op.group}`;
      const changes = withTasks ? (stored.op.changes ?? (await changesOf(records, stored))) : [];
      const terms = termsOf(changes, stored.parents.length > 1);
      if (terms.length > 0) tasks += `\n${index.rows + i} ${terms.join(" ")}`;
    }
    index.append(batch.length, {
      commits: Buffer.from(batch.map(({ commit }) => commit).join(""), "hex"),
      sorts: Buffer.from(Uint32Array.from(batch, placeOf).buffer),
      groups: Buffer.from(groups),
      tasks: Buffer.from(tasks),
    });
  }
  return index;
}

const keyOf = ({ intent, kind, actor }: OpSort) => JSON.stringify([intent, kind, actor]);

function termsOf(changes: Change[], isMerge: boolean): string[] {
  const deletions = changes.flatMap((change) =>
    change.kind === "task" && change.before ? deletion(change.before.task.name, change.id) : [],
  );
  return [...new Set(tasksInOp(changes, isMerge)), ...deletions];
}
