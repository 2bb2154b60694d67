import { existsSync } from "node:fs";
import { join } from "node:path";
import { ID_LENGTH } from "../../model/task.ts";
import { readOps, walkOps } from "../history.ts";
import type { Store } from "../store.ts";
import type { Version } from "../version.ts";
import { LOG_FILES } from "./layout.ts";
import { LogFile, type OpClass } from "./log-file.ts";
import { addRows, deletion } from "./log-rows.ts";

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
      return {
        commits: latest(index, rows, limit).map((row) => index.commitAt(row)),
        total: rows.length,
      };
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

export function matchingRows(
  index: LogFile,
  { accepts = () => true, group, taskId }: LogQuery,
): number[] {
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
const pathOf = (store: Store, workstream: string, withTasks: boolean) =>
  join(store.indexDirectory(workstream), LOG_FILES[withTasks ? "tasks" : "ops"]);

export const hasIndex = (store: Store, workstream: string, withTasks: boolean): boolean =>
  existsSync(pathOf(store, workstream, withTasks));

export async function withIndex<T>(
  store: Store,
  version: Version,
  withTasks: boolean,
  use: (index: LogFile) => T,
): Promise<T> {
  const { workstream, count } = version;
  const path = pathOf(store, workstream, withTasks);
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
  const records = withTasks ? await (await store.database()).records(workstream) : undefined;
  const range = [tip, ...(index.saved.tip ? [`^${index.saved.tip}`] : [])];
  return addRows(
    index,
    walkOps(store, workstream, ["--date-order", "--reverse", ...range]),
    records,
  );
}
