import { COLUMNS } from "../../model/graph.ts";
import { hashText } from "../../model/names.ts";
import type { WorkstreamRecord } from "../../model/state.ts";

/** Raise it when the index's files change shape; old ones are then rebuilt. */
export const INDEX_VERSION = 1;

export const ID_LENGTH = 16;

/**
 * A snapshot file is these arrays, end to end. Rows are tasks, oldest first. Each `*Start` array has
 * one more item than there are things, so that thing `i` runs up to the start of thing `i + 1`.
 */
export const SECTIONS = {
  ...COLUMNS,
  ids: Uint8Array,
  nameStart: Float64Array,
  names: Uint8Array,
  idTable: Uint32Array,
  nameTable: Uint32Array,
  /** Each task as JSON. */
  taskStart: Float64Array,
  tasks: Uint8Array,
  /** Each task's first note, and each note as JSON. */
  firstNote: Uint32Array,
  noteStart: Float64Array,
  notes: Uint8Array,
  conflicts: Uint8Array,
};

export type SectionName = keyof typeof SECTIONS;
export type Section<Name extends SectionName> = (typeof SECTIONS)[Name]["prototype"];

/** What a reader needs to find its way in a snapshot file. */
export interface SnapshotInfo {
  file: string;
  bytes: number;
  /** The offset in bytes, and the number of items. */
  sections: Record<SectionName, [offset: number, length: number]>;
  workstream: WorkstreamRecord;
  counts: number[];
}

/** An open-addressed hash table from keys to their rows plus one. Zero is an empty slot. */
export function buildTable(keys: readonly string[]): Uint32Array {
  const table = new Uint32Array(keys.length * 2 + 1);
  for (const [row, key] of keys.entries()) {
    let slot = hashText(key) % table.length;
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
