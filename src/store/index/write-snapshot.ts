import { join } from "node:path";
import { Draft } from "../../model/draft.ts";
import { COLUMNS, type ColumnName, type Graph } from "../../model/graph.ts";
import { hashText } from "../../model/names.ts";
import { patchGraph } from "../../model/patch-graph.ts";
import { allTasks } from "../../model/queries.ts";
import { bestRows } from "../../model/ranking.ts";
import { SEARCHED } from "../../model/search.ts";
import { EMPTY_STATE, type State } from "../../model/state.ts";
import { oldestFirst, type Task } from "../../model/task.ts";
import { taskToJson } from "../../model/wide-task.ts";
import { writeSealed } from "../../system/sealed-file.ts";
import {
  buildTable,
  HEAPS,
  SECTIONS,
  type Section,
  type SectionName,
  type SnapshotFile,
  type SnapshotInfo,
} from "./layout.ts";
import { type Snapshot, snapshotUnder } from "./snapshot.ts";

/** Enough for `state`, even if each write until the next snapshot takes one away. */
const LEADERS = 64;
const TEXT_BATCH = 128;
/** Each listing sorts the rows that are out of order. */
const MAX_UNSORTED_ROWS = 1000;

/** A section is the old snapshot's, if `extends` is set, and then these parts. */
type Content = { extends?: Snapshot | undefined; parts: Section<SectionName>[] };

/**
 * Copies the snapshot under a draft as bytes, but for its heaps, and appends what the draft changed.
 * Once that has doubled it, it starts afresh, which is the same work with every task as a change.
 */
export function writeSnapshot(directory: string, file: string, state: Draft): SnapshotInfo {
  const under = snapshotUnder(state);
  const base = under?.isIn(directory) && isWorthExtending(under, state) ? under : undefined;
  const tasks = (base ? liveTasks(state) : tasksOf(state)).sort(oldestFirst);
  const changed = new Map<string, Task | null>(tasks.map((task) => [task.id, task]));
  for (const [id, task] of base ? state.changedTasks : [])
    if (!task && base?.task(id)) changed.set(id, null);
  const patched = patchGraph(base ?? EMPTY_STATE, changed);
  const graph = { ...patched, sortedRows: sortedRows(patched) };
  // The work that this finds is saved too, so that a reader walks only what has changed since.
  const leaders = bestRows(graph, LEADERS);
  const { addedNotes, removedNotes } = state.delta();
  const noted = base
    ? new Set([...addedNotes, ...removedNotes].map(({ task }) => task))
    : changed.keys();

  const contents = Object.entries(buildSections(state, base, graph, changed, [...noted])) as [
    SectionName,
    Content,
  ][];
  const sections: SnapshotInfo["sections"] = {};
  let bytes = 0;
  for (const [name, content] of contents) {
    const length = content.parts.reduce(
      (sum, part) => sum + part.length,
      content.extends?.ownLength(name) ?? 0,
    );
    sections[name] = [bytes, length];
    bytes += length * SECTIONS[name].BYTES_PER_ELEMENT;
  }
  writeSealed(join(directory, file), bytesOf(contents));
  const { workstream } = state;
  return {
    file,
    bytes,
    fresh: base && (base.info.fresh ?? heapsOf(base.info)),
    sections,
    workstream,
    counts: graph.counts,
    sortedRows: graph.sortedRows,
    leaders,
  };
}

function heapsOf({ file, bytes, sections }: SnapshotFile): SnapshotFile {
  return { file, bytes, sections: Object.fromEntries(HEAPS.map((name) => [name, sections[name]])) };
}

function isWorthExtending(base: Snapshot, state: Draft): boolean {
  const { rows, sortedRows } = base.graph();
  const changes = state.changedTasks.size;
  const { bytes, fresh } = base.info;
  const inherited = HEAPS.reduce((sum, name) => sum + base.length(name) - base.ownLength(name), 0);
  return (
    (!fresh || bytes + inherited < 2 * fresh.bytes) &&
    changes < rows / 2 &&
    rows - sortedRows + changes < MAX_UNSORTED_ROWS
  );
}

const liveTasks = (draft: Draft) =>
  [...draft.changedTasks.values()].filter((task) => task !== null);

/** Not through a draft's graph, which after a large write would be built only to be thrown away. */
function tasksOf(state: State): Task[] {
  if (!(state instanceof Draft)) return allTasks(state);
  const kept = tasksOf(state.base).filter(({ id }) => !state.changedTasks.has(id));
  return kept.concat(liveTasks(state));
}

function sortedRows({ rows, sortedRows, column, idAt }: Graph): number {
  const createdAt = column("createdAt");
  const follows = (row: number) =>
    (createdAt[row]! - createdAt[row - 1]! || (idAt(row) > idAt(row - 1) ? 1 : -1)) > 0;
  let row = sortedRows;
  while (row < rows && (row === 0 || follows(row))) row++;
  return row;
}

function buildSections(
  state: State,
  base: Snapshot | undefined,
  graph: Graph,
  changed: Map<string, Task | null>,
  noted: string[],
): Record<SectionName, Content> {
  const perRow = (name: "entry" | "idHash" | "nameHash" | "firstNote" | "endNote") => {
    const column = new Uint32Array(graph.rows);
    if (base) column.set(base.section(name));
    return column;
  };
  const [entry, idHash, nameHash] = [perRow("entry"), perRow("idHash"), perRow("nameHash")];
  const [firstNote, endNote] = [perRow("firstNote"), perRow("endNote")];

  const tasks: Task[] = [];
  const oldEntries = base?.length("taskEnds") ?? 0;
  changed.forEach((task, id) => {
    const row = graph.rowOf(id)!;
    entry[row] = task ? oldEntries + tasks.push(task) : 0;
    idHash[row] = hashText(id);
    nameHash[row] = hashText(task?.name ?? "");
  });

  let notesSoFar = base?.length("noteEnds") ?? 0;
  const notes = noted.flatMap((id) => {
    const [row, list] = [graph.rowOf(id), state.notes(id)];
    if (row === undefined) return [];
    firstNote[row] = notesSoFar;
    notesSoFar += list.length;
    endNote[row] = notesSoFar;
    return list;
  });

  const whole = (part: Section<SectionName>): Content => ({ parts: [part] });
  const appended = <T>(
    name: SectionName,
    items: T[],
    textOf: (item: T) => string,
  ): [Content, Content] => {
    const [ends, parts] = packTexts(items, textOf, base?.length(name) ?? 0);
    const staysPut = !base?.info.fresh && HEAPS.some((heap) => heap === name);
    return [
      { extends: staysPut ? undefined : base, parts },
      { extends: base, parts: [ends] },
    ];
  };
  const oldRows = base?.graph().rows ?? 0;
  const newIds = Array.from({ length: graph.rows - oldRows }, (_, i) => graph.idAt(oldRows + i));
  const [names, nameEnds] = appended("names", tasks, ({ name }) => name);
  const [taskTexts, taskEnds] = appended("tasks", tasks, taskToJson);
  const [tags, tagEnds] = appended("tags", tasks, SEARCHED.tags);
  const [words, wordEnds] = appended("words", tasks, SEARCHED.words);
  const [noteTexts, noteEnds] = appended("notes", notes, (note) => JSON.stringify(note));
  const columns = (Object.keys(COLUMNS) as ColumnName[]).map((name) => [
    name,
    whole(graph.column(name)),
  ]);
  return {
    ...(Object.fromEntries(columns) as Record<ColumnName, Content>),
    ids: { extends: base, parts: [Buffer.from(newIds.join(""))] },
    entry: whole(entry),
    entryRow: { extends: base, parts: [Uint32Array.from(tasks, ({ id }) => graph.rowOf(id)!)] },
    idHash: whole(idHash),
    nameHash: whole(nameHash),
    idTable: whole(buildTable(idHash)),
    nameTable: whole(buildTable(nameHash, entry)),
    firstNote: whole(firstNote),
    endNote: whole(endNote),
    ...{ names, nameEnds, tasks: taskTexts, taskEnds, notes: noteTexts, noteEnds },
    ...{ tags, tagEnds, words, wordEnds },
    conflicts: whole(Buffer.from(JSON.stringify(state.conflicts()))),
  };
}

/** Texts are made a batch at a time, so that they are garbage before a collection must copy them. */
function packTexts<T>(
  items: T[],
  textOf: (item: T) => string,
  offset: number,
): [Float64Array, Buffer[]] {
  const ends = new Float64Array(items.length);
  const batches: Buffer[] = [];
  let end = offset;
  for (let from = 0; from < items.length; from += TEXT_BATCH) {
    const texts = items.slice(from, from + TEXT_BATCH).map(textOf);
    for (let i = 0; i < texts.length; i++) {
      end += Buffer.byteLength(texts[i]!);
      ends[from + i] = end;
    }
    batches.push(Buffer.from(texts.join("")));
  }
  return [ends, batches];
}

function* bytesOf(contents: [SectionName, Content][]): Generator<Uint8Array> {
  for (const [name, content] of contents) {
    if (content.extends) yield* content.extends.chunks(name);
    for (const part of content.parts)
      yield new Uint8Array(part.buffer, part.byteOffset, part.byteLength);
  }
}
