import { closeSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Conflict } from "../../model/change.ts";
import { dependentRows, type Graph } from "../../model/graph.ts";
import type { State, WorkstreamRecord } from "../../model/state.ts";
import type { Note, Task } from "../../model/task.ts";
import {
  findRow,
  ID_LENGTH,
  SECTIONS,
  type Section,
  type SectionName,
  type SnapshotInfo,
} from "./layout.ts";
import { openSealed } from "./sealed-file.ts";

/** One small read costs about as much as loading this many bytes of a section. */
const BYTES_PER_READ = 16 * 1024;
const CHUNK_BYTES = 1024 * 1024;

/** The file stays open for as long as a state uses it, even once a newer one has replaced it. */
const descriptors = new FinalizationRegistry(closeSync);

/** A whole state in one file, of which a command reads only the parts that it asks about. */
export class Snapshot implements State {
  readonly workstream: WorkstreamRecord;
  private readonly loaded: { [Name in SectionName]?: Section<SectionName> } = {};
  private readonly texts: { [Name in SectionName]?: Buffer } = {};
  private readonly reads: { [Name in SectionName]?: number } = {};
  private readonly knownGraph: Graph;

  private constructor(
    readonly info: SnapshotInfo,
    private readonly fd: number,
  ) {
    this.workstream = info.workstream;
    const rows = info.sections.phase[1];
    this.knownGraph = {
      rows,
      edges: Math.max(0, info.sections.dependent[1] - 1),
      sortedRows: info.sortedRows,
      counts: info.counts,
      column: (name) => this.section(name) as never,
      copyColumn: (name, into) => this.read(name, into.subarray(0, info.sections[name][1])),
      idAt: (row) => this.text("ids", row * ID_LENGTH, (row + 1) * ID_LENGTH),
      rowOf: (id) => this.find("idTable", id, this.knownGraph.idAt),
    };
    descriptors.register(this, fd);
  }

  static open(directory: string, info: SnapshotInfo): Snapshot | undefined {
    const file = openSealed(join(directory, info.file));
    const snapshot = file && new Snapshot(info, file.fd);
    return file?.size === info.bytes ? snapshot : undefined;
  }

  graph(): Graph {
    return this.knownGraph;
  }

  conflicts(): Conflict[] {
    return JSON.parse(this.text("conflicts", 0, this.length("conflicts")));
  }

  task(id: string): Task | undefined {
    const row = this.knownGraph.rowOf(id);
    const entry = row === undefined ? 0 : this.item("entry", row);
    return entry ? JSON.parse(this.entry("tasks", "taskEnds", entry - 1)) : undefined;
  }

  idOf(name: string): string | undefined {
    const nameAt = (row: number) => this.entry("names", "nameEnds", this.item("entry", row) - 1);
    const row = this.find("nameTable", name, nameAt);
    return row === undefined ? undefined : this.knownGraph.idAt(row);
  }

  taskNames(): string[] {
    // Names are ASCII, so an offset in bytes is one in the text.
    const text = this.text("names", 0, this.length("names"));
    const ends = this.section("nameEnds");
    const names: string[] = [];
    for (const entry of this.section("entry")) {
      if (entry) names.push(text.slice(ends[entry - 2] ?? 0, ends[entry - 1]));
    }
    return names;
  }

  dependents(id: string): string[] {
    const { rowOf, idAt } = this.knownGraph;
    const row = rowOf(id);
    return row === undefined ? [] : dependentRows((name, at) => this.item(name, at), row).map(idAt);
  }

  notes(id: string, last = Number.POSITIVE_INFINITY): Note[] {
    const [first, end] = this.noteRange(id);
    const notes: Note[] = [];
    for (let i = Math.max(first, end - last); i < end; i++) {
      notes.push(JSON.parse(this.entry("notes", "noteEnds", i)));
    }
    return notes;
  }

  noteCount(id: string): number {
    const [first, end] = this.noteRange(id);
    return end - first;
  }

  length(name: SectionName): number {
    return this.info.sections[name][1];
  }

  section(name: SectionName): Section<SectionName> {
    this.loaded[name] ??= this.read(name, new SECTIONS[name](this.length(name)));
    return this.loaded[name];
  }

  /** A section's bytes, a piece at a time. Each piece overwrites the last. */
  *chunks(name: SectionName): Generator<Uint8Array> {
    const size = this.length(name) * SECTIONS[name].BYTES_PER_ELEMENT;
    const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
    for (let at = 0; at < size; at += CHUNK_BYTES)
      yield this.read(name, buffer.subarray(0, size - at), at);
  }

  private noteRange(id: string): [number, number] {
    const row = this.knownGraph.rowOf(id);
    return row === undefined ? [0, 0] : [this.item("firstNote", row), this.item("endNote", row)];
  }

  private find(table: SectionName, key: string, keyAt: (row: number) => string) {
    return findRow(this.length(table), (slot) => this.item(table, slot), key, keyAt);
  }

  private entry(heap: SectionName, ends: SectionName, at: number): string {
    return this.text(heap, at === 0 ? 0 : this.item(ends, at - 1), this.item(ends, at));
  }

  private item(name: SectionName, at: number): number {
    const whole = this.loaded[name] ?? this.ifWorthLoading(name);
    return whole ? whole[at]! : this.read(name, new SECTIONS[name](1), at)[0]!;
  }

  private text(name: SectionName, start: number, end: number): string {
    const whole = this.loaded[name] ?? this.ifWorthLoading(name);
    if (!whole) return this.read(name, Buffer.allocUnsafe(end - start), start).toString();
    this.texts[name] ??= Buffer.from(whole.buffer);
    return this.texts[name].toString("utf8", start, end);
  }

  /** The whole section, once the small reads of it have cost as much as loading it would. */
  private ifWorthLoading(name: SectionName): Section<SectionName> | undefined {
    const reads = (this.reads[name] ?? 0) + 1;
    this.reads[name] = reads;
    const bytes = this.length(name) * SECTIONS[name].BYTES_PER_ELEMENT;
    return reads * BYTES_PER_READ >= bytes ? this.section(name) : undefined;
  }

  private read<Into extends Section<SectionName>>(name: SectionName, into: Into, from = 0): Into {
    const position = this.info.sections[name][0] + from * into.BYTES_PER_ELEMENT;
    readSync(this.fd, into, 0, into.byteLength, position);
    return into;
  }
}
