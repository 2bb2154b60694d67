import { closeSync, existsSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Conflict } from "../../model/change.ts";
import type { Draft } from "../../model/draft.ts";
import { firstAbove } from "../../model/first-above.ts";
import { dependentRows, type Graph } from "../../model/graph.ts";
import type { Searched } from "../../model/search.ts";
import type { State, WorkstreamRecord } from "../../model/state.ts";
import { ID_LENGTH, type Note, type Task } from "../../model/task.ts";
import { blockerCount, MANY_BLOCKERS, taskFromJson } from "../../model/wide-task.ts";
import { openSealed } from "../../system/sealed-file.ts";
import {
  filesOf,
  findRow,
  SECTIONS,
  type Section,
  type SectionName,
  type SnapshotInfo,
} from "./layout.ts";

/** One small read costs about as much as loading this many bytes of a section. */
const BYTES_PER_READ = 4 * 1024;
const SEARCH_BYTES = 64 * 1024;
const CHUNK_BYTES = 1024 * 1024;

/** The file stays open for as long as a state uses it, even once a newer one has replaced it. */
const descriptors = new FinalizationRegistry(closeSync);

/** Rows by id, with null for none. */
export type KnownRows = Record<string, number | null>;

/** A whole state on disk, of which a command reads only the parts that it asks about. */
export class Snapshot implements State {
  readonly workstream: WorkstreamRecord;
  private readonly loaded: { [Name in SectionName]?: Section<SectionName> } = {};
  private readonly texts: { [Name in SectionName]?: Buffer } = {};
  private readonly reads: { [Name in SectionName]?: number } = {};
  private readonly knownGraph: Graph;

  private readonly wideTasks = new Map<string, Task>();
  private knownRows: KnownRows = {};
  /** A listing asks for the row of the id that it was just given. */
  private last: { id: string; row: number } | undefined;

  private constructor(
    readonly info: SnapshotInfo,
    private readonly fd: number,
    private readonly freshFd: number,
  ) {
    this.workstream = info.workstream;
    const rows = this.length("phase");
    this.knownGraph = {
      rows,
      edges: Math.max(0, this.length("dependent") - 1),
      sortedRows: info.sortedRows,
      counts: info.counts,
      column: (name) => this.section(name) as never,
      copyColumn: (name, into) => this.read(name, into.subarray(0, this.length(name))),
      shortlist: () => ({ leaders: info.leaders, moved: [] }),
      idAt: (row) => {
        this.last = { id: this.text("ids", row * ID_LENGTH, (row + 1) * ID_LENGTH), row };
        return this.last.id;
      },
      rowOf: (id) => {
        if (id === this.last?.id) return this.last.row;
        if (Object.hasOwn(this.knownRows, id)) return this.knownRows[id] ?? undefined;
        return this.find("idTable", id, this.knownGraph.idAt);
      },
    };
  }

  static open(directory: string, info: SnapshotInfo): Snapshot | undefined {
    const files = [info, info.fresh ?? []].flat().map(({ file, bytes }) => {
      const opened = openSealed(join(directory, file));
      return { fd: opened?.fd ?? -1, isWhole: opened?.size === bytes };
    });
    const snapshot = new Snapshot(info, files[0]!.fd, files.at(-1)!.fd);
    for (const { fd } of files) if (fd >= 0) descriptors.register(snapshot, fd);
    return files.every(({ isWhole }) => isWhole) ? snapshot : undefined;
  }

  isIn(directory: string): boolean {
    return filesOf(this.info).every((file) => existsSync(join(directory, file)));
  }

  /** Takes what `rowsOf` gave for this snapshot. */
  learn(rows: KnownRows): this {
    this.knownRows = rows;
    return this;
  }

  rowsOf(ids: readonly string[]): KnownRows {
    const rows = Object.fromEntries(ids.map((id) => [id, this.knownGraph.rowOf(id) ?? null]));
    this.learn(rows);
    return rows;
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
    if (!entry) return undefined;
    const task = this.wideTasks.get(id) ?? taskFromJson(this.entry("tasks", "taskEnds", entry - 1));
    if (blockerCount(task) > MANY_BLOCKERS) this.wideTasks.set(id, task);
    return task;
  }

  idOf(name: string): string | undefined {
    const nameAt = (row: number) => this.entry("names", "nameEnds", this.item("entry", row) - 1);
    const row = this.find("nameTable", name, nameAt);
    return row === undefined ? undefined : this.knownGraph.idAt(row);
  }

  namesAt(rows: readonly number[]): string[] {
    // Names are ASCII, so an offset in bytes is one in the text.
    const text = this.text("names", 0, this.length("names"));
    const [entries, ends] = [this.section("entry"), this.section("nameEnds")];
    return rows.map((row) => {
      const entry = entries[row] ?? 0;
      return entry ? text.slice(entry > 1 ? ends[entry - 2] : 0, ends[entry - 1]) : "";
    });
  }

  rowsWith(text: Searched, part: string): number[] {
    const sought = Buffer.from(part);
    const ends = this.section(text === "tags" ? "tagEnds" : "wordEnds");
    const [entries, entryRows] = [this.section("entry"), this.section("entryRow")];
    const rows: number[] = [];
    // A piece at a time, since fresh memory costs more than the search.
    const buffer = Buffer.allocUnsafe(SEARCH_BYTES + sought.length);
    for (let from = 0, size = this.length(text); from + sought.length <= size; ) {
      const [start, piece] = [from, this.read(text, buffer.subarray(0, size - from), from)];
      for (let at = piece.indexOf(sought); at >= 0; at = piece.indexOf(sought, from - start)) {
        const entry = firstAbove(ends, start + at);
        from = ends[entry]!;
        const row = entryRows[entry]!;
        if (start + at + sought.length <= from && entries[row] === entry + 1) rows.push(row);
      }
      from = Math.max(from, start + SEARCH_BYTES);
    }
    return rows;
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
    return this.inherited(name) + this.ownLength(name);
  }

  /** How much of a section lies in this snapshot's own file. */
  ownLength(name: SectionName): number {
    return this.info.sections[name]?.[1] ?? 0;
  }

  section(name: SectionName): Section<SectionName> {
    this.loaded[name] ??= this.read(name, new SECTIONS[name](this.length(name)));
    return this.loaded[name];
  }

  /** The bytes of a section's own part, a piece at a time. Each piece overwrites the last. */
  *chunks(name: SectionName): Generator<Uint8Array> {
    const size = this.ownLength(name) * SECTIONS[name].BYTES_PER_ELEMENT;
    const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
    for (let at = 0; at < size; at += CHUNK_BYTES)
      yield this.read(name, buffer.subarray(0, size - at), this.inherited(name) + at);
  }

  private inherited(name: SectionName): number {
    return this.info.fresh?.sections[name]?.[1] ?? 0;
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
    const start = from * into.BYTES_PER_ELEMENT;
    // Only heaps are inherited, and their items are bytes.
    const [freshOffset = 0, inherited = 0] = this.info.fresh?.sections[name] ?? [];
    const old = Math.max(0, Math.min(into.byteLength, inherited - start));
    if (old > 0) readSync(this.freshFd, into, 0, old, freshOffset + start);
    if (old === into.byteLength) return into;
    const position = this.info.sections[name]![0] + start + old - inherited;
    readSync(this.fd, into, old, into.byteLength - old, position);
    return into;
  }
}

export const snapshotUnder = ({ base }: Draft): Snapshot | undefined =>
  base instanceof Snapshot ? base : undefined;
