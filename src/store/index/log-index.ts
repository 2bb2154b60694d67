import { join } from "node:path";
import type { Change } from "../../model/change.ts";
import { tasksInOp } from "../../model/change-subjects.ts";
import { ID_LENGTH } from "../../model/task.ts";
import { changesOf, readOps, type StoredOp, walkOps } from "../history.ts";
import type { Store } from "../store.ts";
import type { Version } from "../version.ts";
import { LOG_FILES } from "./layout.ts";
import { LogFile, type OpClass } from "./log-file.ts";

export interface LogQuery {
  accepts?: (op: OpClass) => boolean;
  /** A group's id, or the start of one. */
  group?: string | undefined;
  taskId?: string | undefined;
}

/** Each search reads the ops since the index was saved, until they are this many, or this large. */
const MAX_UNSAVED_OPS = 128;
const MAX_UNSAVED_BYTES = 16 * 1024;
const NEWLINE = 10;

/** The latest matches, latest first, and how many the whole log holds. */
export async function findOps(store: Store, version: Version, query: LogQuery, limit: number) {
  const { commits, total } = await withIndex(
    store,
    version,
    query.taskId !== undefined,
    (index) => {
      const rows = matchingRows(index, query);
      const width = (version.tip?.length ?? 0) / 2;
      const commitAt = (row: number) =>
        index.read("commits", row * width, (row + 1) * width).toString("hex");
      return { commits: latest(index, rows, limit).map(commitAt), total: rows.length };
    },
  );
  return { ops: await readOps(store, version.workstream, commits), total };
}

/** The id of the last task that was deleted under this name. */
export function lastDeleted(store: Store, version: Version, name: string) {
  return withIndex(store, version, true, (index) => {
    const [terms, term] = [index.read("tasks"), deletion(name, "")];
    const ends = rowsWithTerm(terms, term);
    const end = ends.get(latest(index, [...ends.keys()], 1)[0] ?? -1);
    return end === undefined ? undefined : terms.toString("latin1", end, end + ID_LENGTH);
  });
}

const deletion = (name: string, id: string) => `-${name}=${id}`;

function matchingRows(index: LogFile, { accepts = () => true, group, taskId }: LogQuery): number[] {
  if (group && !/^[0-9a-f]+$/.test(group)) return [];
  const [some, others] = [
    group && rowsWithTerm(index.read("groups"), group),
    taskId && rowsWithTerm(index.read("tasks"), taskId),
  ].filter((rows) => rows instanceof Map);
  const isAccepted = index.classes.map(accepts);
  const classes = new Uint32Array(index.read("classes").buffer);
  if (some)
    return [...some.keys()].filter((row) => isAccepted[classes[row]!] && (others ?? some).has(row));
  const rows: number[] = [];
  for (let row = 0; row < classes.length; row++) if (isAccepted[classes[row]!]) rows.push(row);
  return rows;
}

/** By time, since the order of rows depends on when this clone learned of each. */
function latest(index: LogFile, rows: number[], limit: number): number[] {
  const times = new Float64Array(index.read("times").buffer);
  return rows.sort((a, b) => times[b]! - times[a]! || b - a).slice(0, limit);
}

/** The rows that have a term with this start, each with the place at which that start ends. */
function rowsWithTerm(terms: Buffer, start: string): Map<number, number> {
  const rows = new Map<number, number>();
  const sought = Buffer.from(` ${start}`);
  for (let at = terms.indexOf(sought); at >= 0; at = terms.indexOf(sought, at + 1)) {
    const line = terms.lastIndexOf(NEWLINE, at) + 1;
    rows.set(Number(terms.toString("latin1", line, terms.indexOf(" ", line))), at + sought.length);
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
  const { workstream, count } = version;
  const path = join(store.indexDirectory(workstream), LOG_FILES[withTasks ? "tasks" : "ops"]);
  const catchUp = (index: LogFile) => addOps(store, version, index, withTasks);
  const saved = LogFile.open(path);
  try {
    // The rows add up only if the saved tip is in this one's history. It may even have been pruned.
    const extended = saved && (await catchUp(saved).catch(() => undefined));
    const fits = extended && addedRows(extended) === count - extended.saved.count;
    const index = fits ? extended : await catchUp(new LogFile());
    const isDue =
      addedRows(index) > MAX_UNSAVED_OPS || index.addedBytes("tasks") > MAX_UNSAVED_BYTES;
    if (isDue || (saved && !fits)) index.save(path, version);
    return use(index);
  } finally {
    saved?.close();
  }
}

const addedRows = ({ rows, saved }: LogFile) => rows - saved.rows;

async function addOps(store: Store, version: Version, index: LogFile, withTasks: boolean) {
  const { workstream, tip } = version;
  if (!tip || tip === index.saved.tip) return index;
  const records = await (await store.database()).records(workstream);
  const places = new Map(index.classes.map((each, place) => [keyOf(each), place]));
  const placeOf = ({ op: { intent, kind, actor } }: StoredOp) => {
    const key = keyOf({ intent, kind, actor });
    if (!places.has(key)) places.set(key, index.classes.push({ intent, kind, actor }) - 1);
    return places.get(key)!;
  };

  const range = ["--reverse", tip, ...(index.saved.tip ? [`^${index.saved.tip}`] : [])];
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
