import { closeSync, readSync } from "node:fs";
import type { OpHeader } from "../../model/op.ts";
import { openSealed, writeSealed } from "../../system/sealed-file.ts";
import { INDEX_VERSION } from "./layout.ts";

/** What many ops have in common. */
export type OpClass = Pick<OpHeader, "intent" | "kind" | "actor">;

/**
 * Rows are ops, parents first. `commits` has each one's id, `times` its time, `classes` its place in
 * the header's list, and `parentEnds` the end of its run in `parents`, which are rows. `groups` and
 * `tasks` are text: a line for a row, of its number and then its terms. A term is an id, or
 * `-name=id` for a task that the op deleted.
 */
const SECTIONS = [
  "commits",
  "parents",
  "parentEnds",
  "times",
  "classes",
  "groups",
  "tasks",
] as const;
export type LogSection = (typeof SECTIONS)[number];

interface Header {
  version: number;
  tip: string | null;
  /** The count that the op at `tip` gives. */
  count: number;
  rows: number;
  classes: OpClass[];
  sizes: Record<LogSection, number>;
}

const LENGTH_BYTES = 4;
const ROWS_PER_SEARCH = 4096;
const perSection = <T>(make: () => T) =>
  Object.fromEntries(SECTIONS.map((name) => [name, make()])) as Record<LogSection, T>;

/** The index of a log: the rows that are saved, and then those that have been added in memory. */
export class LogFile {
  readonly saved: Pick<Header, "tip" | "count" | "rows">;
  readonly classes: OpClass[];
  rows: number;
  private readonly savedSizes: Header["sizes"];
  /** Each has room to spare. */
  private readonly added = perSection(() => Buffer.alloc(0));
  private readonly sizes: Header["sizes"];

  constructor(
    header?: Header,
    private readonly fd?: number,
    private readonly start = 0,
  ) {
    this.saved = header ?? { tip: null, count: 0, rows: 0 };
    this.classes = header?.classes ?? [];
    this.rows = this.saved.rows;
    this.savedSizes = header?.sizes ?? perSection(() => 0);
    this.sizes = { ...this.savedSizes };
  }

  /** Undefined if the file is missing, damaged or closed to us. */
  static open(path: string): LogFile | undefined {
    let opened: ReturnType<typeof openSealed>;
    try {
      opened = openSealed(path);
      if (!opened) return undefined;
      const { fd, size } = opened;
      const length = fill(fd, Buffer.alloc(LENGTH_BYTES), 0).readUInt32LE();
      const header: Header = JSON.parse(fill(fd, Buffer.alloc(length), LENGTH_BYTES).toString());
      const start = LENGTH_BYTES + length;
      const end = SECTIONS.reduce((sum, name) => sum + header.sizes[name], start);
      if (header.version === INDEX_VERSION && end === size) return new LogFile(header, fd, start);
    } catch {
      // It is made again.
    }
    if (opened) closeSync(opened.fd);
    return undefined;
  }

  append(rows: number, parts: Record<LogSection, Buffer>): void {
    this.rows += rows;
    for (const name of SECTIONS) {
      const [part, used] = [parts[name], this.addedBytes(name)];
      if (used + part.length > this.added[name].length)
        this.added[name] = Buffer.concat([this.added[name]], 2 * used + part.length);
      this.sizes[name] += part.copy(this.added[name], used);
    }
  }

  commitAt(row: number): string {
    const width = this.size("commits") / this.rows;
    return this.read("commits", row * width, (row + 1) * width).toString("hex");
  }

  /** From the newest back, and a piece at a time. */
  rowOf(commit: string): number | undefined {
    const sought = Buffer.from(commit, "hex");
    const piece = ROWS_PER_SEARCH * sought.length;
    for (let to = this.size("commits"); to > 0; to -= piece) {
      const from = Math.max(0, to - piece);
      const at = this.read("commits", from, to).indexOf(sought);
      if (at >= 0) return (from + at) / sought.length;
    }
    return undefined;
  }

  /** A section's bytes, or some of them, at the start of their own memory. */
  read(name: LogSection, from = 0, to = this.size(name)): Buffer {
    const bytes = Buffer.allocUnsafeSlow(to - from);
    const at = this.savedSizes[name];
    if (this.fd !== undefined && from < at) {
      const before = SECTIONS.slice(0, SECTIONS.indexOf(name));
      const offset = before.reduce((sum, other) => sum + this.savedSizes[other], this.start);
      fill(this.fd, bytes.subarray(0, at - from), offset + from);
    }
    if (to > at) this.added[name].copy(bytes, Math.max(0, at - from), Math.max(0, from - at));
    return bytes;
  }

  addedBytes(name: LogSection): number {
    return this.sizes[name] - this.savedSizes[name];
  }

  size(name: LogSection): number {
    return this.sizes[name];
  }

  /** Failing to save only costs time. */
  save(path: string, at: Pick<Header, "tip" | "count">): void {
    try {
      writeSealed(path, this.contents(at));
    } catch {
      // A read-only repository can still be read.
    }
  }

  close(): void {
    if (this.fd !== undefined) closeSync(this.fd);
  }

  private *contents({ tip, count }: Pick<Header, "tip" | "count">): Generator<Buffer> {
    const { rows, classes, sizes } = this;
    const header = Buffer.from(
      JSON.stringify({ version: INDEX_VERSION, tip, count, rows, classes, sizes }),
    );
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32LE(header.length);
    yield* [length, header];
    for (const name of SECTIONS) yield this.read(name);
  }
}

function fill(fd: number, bytes: Buffer, position: number): Buffer {
  readSync(fd, bytes, 0, bytes.length, position);
  return bytes;
}
