import { closeSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Conflict } from "../../model/change.ts";
import type { Graph } from "../../model/graph.ts";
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

/** After this many small reads of a section, a caller is scanning, and one big read is cheaper. */
const READS_BEFORE_LOADING = 300;

/** The file stays open for as long as a state uses it, even once a newer one has replaced it. */
const descriptors = new FinalizationRegistry(closeSync);

/** A whole state in one file, of which a command reads only the parts that it asks about. */
export class Snapshot implements State {
  readonly workstream: WorkstreamRecord;
  private readonly loaded = new Map<SectionName, Section<SectionName>>();
  private readonly texts = new Map<SectionName, Buffer>();
  private readonly reads = new Map<SectionName, number>();
  private knownGraph: Graph | undefined;

  private constructor(
    readonly info: SnapshotInfo,
    private readonly fd: number,
  ) {
    this.workstream = info.workstream;
    descriptors.register(this, fd);
  }

  static open(directory: string, info: SnapshotInfo): Snapshot | undefined {
    const file = openSealed(join(directory, info.file));
    const snapshot = file && new Snapshot(info, file.fd);
    return file?.size === info.bytes ? snapshot : undefined;
  }

  conflicts(): Conflict[] {
    return JSON.parse(this.text("conflicts", 0, this.info.sections.conflicts[1]));
  }

  task(id: string): Task | undefined {
    const row = this.rowOf(id);
    if (row === undefined) return undefined;
    const starts = this.section("taskStart");
    return JSON.parse(this.text("tasks", starts[row]!, starts[row + 1]!));
  }

  idOf(name: string): string | undefined {
    const starts = this.section("nameStart");
    const nameAt = (row: number) => this.text("names", starts[row]!, starts[row + 1]!);
    const row = findRow(this.section("nameTable"), name, nameAt);
    return row === undefined ? undefined : this.idAt(row);
  }

  dependents(id: string): string[] {
    const [first, end] = this.range("dependentStart", id);
    return Array.from(this.section("dependents").subarray(first, end), this.idAt);
  }

  notes(id: string, last = Number.POSITIVE_INFINITY): Note[] {
    const [first, end] = this.range("firstNote", id);
    const notes: Note[] = [];
    for (let i = Math.max(first, end - last); i < end; i++) {
      const starts = this.section("noteStart");
      notes.push(JSON.parse(this.text("notes", starts[i]!, starts[i + 1]!)));
    }
    return notes;
  }

  noteCount(id: string): number {
    const [first, end] = this.range("firstNote", id);
    return end - first;
  }

  graph(): Graph {
    this.knownGraph ??= {
      phase: this.section("phase"),
      impact: this.section("impact"),
      effort: this.section("effort"),
      createdAt: this.section("createdAt"),
      firstEdge: this.section("blockerStart").subarray(0, -1),
      endEdge: this.section("blockerStart").subarray(1),
      blockers: this.section("blockers"),
      sortedRows: this.info.sections.phase[1],
      idAt: this.idAt,
      rowOf: this.rowOf,
    };
    return this.knownGraph;
  }

  private readonly idAt = (row: number): string =>
    this.whole("ids").toString("latin1", row * ID_LENGTH, (row + 1) * ID_LENGTH);

  private readonly rowOf = (id: string): number | undefined =>
    findRow(this.section("idTable"), id, this.idAt);

  private range(name: "dependentStart" | "firstNote", id: string): [number, number] {
    const row = this.rowOf(id);
    const starts = this.section(name);
    return row === undefined ? [0, 0] : [starts[row]!, starts[row + 1]!];
  }

  private section<Name extends SectionName>(name: Name): Section<Name> {
    let array = this.loaded.get(name);
    if (!array) {
      const [offset, length] = this.info.sections[name];
      array = new SECTIONS[name](length);
      readSync(this.fd, array, 0, array.byteLength, offset);
      this.loaded.set(name, array);
    }
    return array as Section<Name>;
  }

  private whole(name: SectionName): Buffer {
    const bytes = this.texts.get(name) ?? Buffer.from(this.section(name).buffer);
    this.texts.set(name, bytes);
    return bytes;
  }

  private text(name: SectionName, start: number, end: number): string {
    const reads = (this.reads.get(name) ?? 0) + 1;
    this.reads.set(name, reads);
    if (reads > READS_BEFORE_LOADING) return this.whole(name).toString("utf8", start, end);
    const bytes = Buffer.allocUnsafe(end - start);
    readSync(this.fd, bytes, 0, bytes.length, this.info.sections[name][0] + start);
    return bytes.toString();
  }
}
