import { COLUMNS } from "../../model/graph.ts";
import { hashText } from "../../model/names.ts";
import type { WorkstreamRecord } from "../../model/state.ts";

/** Raise it when the index's files change shape, or a rule behind a kept answer changes. */
export const INDEX_VERSION = 6;

/** The indexes of a log, which outlive any snapshot. */
export const LOG_FILES = { ops: "log-ops", tasks: "log-tasks" };

/**
 * A snapshot file is these arrays, end to end. Rows are tasks. Texts are only ever appended, and
 * each list of them has an array of where each one ends.
 */
export const SECTIONS = {
  ...COLUMNS,
  ids: Uint8Array,
  /** Each row's place in `names`, `tasks`, `tags` and `words`, from 1. A deleted task has 0. */
  entry: Uint32Array,
  /** The row of each entry, even of one that a later entry has replaced. */
  entryRow: Uint32Array,
  idHash: Uint32Array,
  nameHash: Uint32Array,
  idTable: Uint32Array,
  nameTable: Uint32Array,
  /** Each row's run in `notes`. */
  firstNote: Uint32Array,
  endNote: Uint32Array,
  names: Uint8Array,
  nameEnds: Float64Array,
  /** As JSON, like `notes` and `conflicts`. */
  tasks: Uint8Array,
  taskEnds: Float64Array,
  tags: Uint8Array,
  tagEnds: Float64Array,
  words: Uint8Array,
  wordEnds: Float64Array,
  notes: Uint8Array,
  noteEnds: Float64Array,
  conflicts: Uint8Array,
};

export type SectionName = keyof typeof SECTIONS;
export type Section<Name extends SectionName> = (typeof SECTIONS)[Name]["prototype"];

/** The bulk of a snapshot. One that extends another leaves these where they were first written. */
export const HEAPS = ["tasks", "tags", "words", "notes"] as const;

export interface SnapshotFile {
  file: string;
  bytes: number;
  /** The offset in bytes, and the number of items. */
  sections: { [Name in SectionName]?: [offset: number, length: number] };
}

/** What a reader needs to find its way in a snapshot. */
export interface SnapshotInfo extends SnapshotFile {
  /** The last snapshot that was made afresh, if that is another. It holds the start of each heap. */
  fresh?: SnapshotFile | undefined;
  workstream: WorkstreamRecord;
  counts: number[];
  sortedRows: number;
  /** The best ready rows, in order. */
  leaders: number[];
}

export function filesOf(info: SnapshotInfo | null | undefined): string[] {
  return info ? [info.file, ...(info.fresh ? [info.fresh.file] : [])] : [];
}

/** An open-addressed hash table from keys to their rows plus one. Zero is an empty slot. */
export function buildTable(hashes: Uint32Array, isIncluded?: Uint32Array): Uint32Array {
  const table = new Uint32Array(hashes.length * 2 + 1);
  for (let row = 0; row < hashes.length; row++) {
    if (isIncluded?.[row] === 0) continue;
    let slot = hashes[row]! % table.length;
    while (table[slot]) slot = (slot + 1) % table.length;
    table[slot] = row + 1;
  }
  return table;
}

export function findRow(
  slots: number,
  slotAt: (slot: number) => number,
  key: string,
  keyAt: (row: number) => string,
): number | undefined {
  for (let slot = hashText(key) % slots; ; slot = (slot + 1) % slots) {
    const row = slotAt(slot) - 1;
    if (row < 0) return undefined;
    if (keyAt(row) === key) return row;
  }
}
