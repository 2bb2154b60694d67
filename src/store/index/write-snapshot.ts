import { join } from "node:path";
import { Draft } from "../../model/draft.ts";
import {
  COLUMNS,
  type ColumnName,
  type Columns,
  EMPTY_GRAPH,
  type Graph,
  patchGraph,
} from "../../model/graph.ts";
import { allTasks } from "../../model/queries.ts";
import type { State } from "../../model/state.ts";
import { oldestFirst, type Task } from "../../model/task.ts";
import { buildTable, type Section, type SectionName, type SnapshotInfo } from "./layout.ts";
import { writeSealed } from "./sealed-file.ts";

const HEAP_BATCH = 128;

export function writeSnapshot(directory: string, file: string, state: State): SnapshotInfo {
  const tasks = tasksOf(state).sort(oldestFirst);
  const graph = patchGraph(EMPTY_GRAPH, new Map(tasks.map((task) => [task.id, task])));
  const parts: Uint8Array[] = [];
  const sections = {} as SnapshotInfo["sections"];
  let bytes = 0;
  for (const [name, array] of Object.entries(buildSections(state, tasks, graph))) {
    sections[name as SectionName] = [bytes, array.length];
    parts.push(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
    bytes += array.byteLength;
  }
  writeSealed(join(directory, file), parts, true);
  return { file, bytes, sections, workstream: state.workstream, counts: graph.counts };
}

function buildSections(
  state: State,
  tasks: Task[],
  graph: Graph,
): { [Name in SectionName]: Section<Name> } {
  const columns = (Object.keys(COLUMNS) as ColumnName[]).map((name) => [name, graph.column(name)]);
  const notes = tasks.map(({ id }) => state.notes(id));
  const ids = tasks.map(({ id }) => id);
  const names = tasks.map(({ name }) => name);

  const [nameStart, nameText] = heap(names, (name) => name);
  const [taskStart, taskText] = heap(tasks, JSON.stringify);
  const [noteStart, noteText] = heap(notes.flat(), JSON.stringify);
  return {
    ...(Object.fromEntries(columns) as Columns),
    ids: Buffer.from(ids.join("")),
    nameStart,
    names: nameText,
    idTable: buildTable(ids),
    nameTable: buildTable(names),
    taskStart,
    tasks: taskText,
    firstNote: new Uint32Array(starts(notes.map((list) => list.length))),
    noteStart,
    notes: noteText,
    conflicts: Buffer.from(JSON.stringify(state.conflicts())),
  };
}

/** Not through a draft's graph, which after a large write would be built only to be thrown away. */
function tasksOf(state: State): Task[] {
  if (!(state instanceof Draft)) return allTasks(state);
  const changed = state.changedTasks;
  const kept = tasksOf(state.base).filter(({ id }) => !changed.has(id));
  return kept.concat([...changed.values()].filter((task) => task !== null));
}

function starts(lengths: readonly number[]): Float64Array {
  const result = new Float64Array(lengths.length + 1);
  for (let i = 0; i < lengths.length; i++) result[i + 1] = result[i]! + lengths[i]!;
  return result;
}

/** Texts are made a batch at a time, so that they are garbage before a collection must copy them. */
function heap<T>(items: readonly T[], textOf: (item: T) => string): [Float64Array, Uint8Array] {
  const lengths: number[] = [];
  const batches: Buffer[] = [];
  for (let from = 0; from < items.length; from += HEAP_BATCH) {
    const texts = items.slice(from, from + HEAP_BATCH).map((item) => textOf(item));
    for (const text of texts) lengths.push(Buffer.byteLength(text));
    batches.push(Buffer.from(texts.join("")));
  }
  return [starts(lengths), Buffer.concat(batches)];
}
