import { closeSync, readSync } from "node:fs";
import type { OpHeader } from "../../model/op.ts";
import { openSealed, writeSealed } from "../../system/sealed-file.ts";
import { INDEX_VERSION } from "./layout.ts";

/** What many ops have in common. */
export type OpSort = Pick<OpHeader, "intent" | "kind" | "actor">;

/**
 * Rows are ops, parents first. `commits` has each one's id, and `sorts` its place in the list of
 * sorts. The other two are text: a line for a row, of its number and then its terms.
 */
const SECTIONS = ["commits", "sorts", "groups", "tasks"] as const;
export type LogSection = (typeof SECTIONS)[number];

interface Header {
  version: number;
  tip: string | null;
  rows: number;
  sorts: OpSort[];
  sizes: Record<LogSection, number>;
}

const LENGTH_BYTES = 4;
const perSection = <T>(make: () => T) =>
  Object.fromEntries(SECTIONS.map((name) => [name, make()])) as Record<LogSection, T>;

/** The index of a log: the rows that are saved, and then those that have been added in memory. */
export class LogFile {
  readonly savedTip: string | null;
  readonly sorts: OpSort[];
  rows: number;
  private readonly savedSizes: Header["sizes"];
  private readonly added = perSection((): Buffer[] => []);

  constructor(
    header?: Header,
    private readonly fd?: number,
    private readonly start = 0,
  ) {
    this.savedTip = header?.tip ?? null;
    this.sorts = header?.sorts ?? [];
    this.rows = header?.rows ?? 0;
    this.savedSizes = header?.sizes ?? perSection(() => 0);
  }

  /** Undefined if the file is missing or damaged. */
  static open(path: string): LogFile | undefined {
    const { fd, size } = openSealed(path) ?? {};
    if (fd === undefined) return undefined;
    try {
      const length = fill(fd, Buffer.alloc(LENGTH_BYTES), 0).readUInt32LE();
      const header: Header = JSON.parse(fill(fd, Buffer.alloc(length), LENGTH_BYTES).toString());
      const start = LENGTH_BYTES + length;
      const end = SECTIONS.reduce((sum, name) => sum + header.sizes[name], start);
      if (header.version === INDEX_VERSION && end === size) return new LogFile(header, fd, start);
    } catch {
      // It is made again.
    }
    closeSync(fd);
    return undefined;
  }

  append(rows: number, parts: Record<LogSection, Buffer>): void {
    this.rows += rows;
    for (const name of SECTIONS) this.added[name].push(parts[name]);
  }

  /** A section's bytes, or some of them, at the start of their own memory. */
  read(name: LogSection, from = 0, to = this.size(name)): Buffer {
    const bytes = Buffer.allocUnsafeSlow(to - from);
    let at = this.savedSizes[name];
    if (this.fd !== undefined && from < at) {
      const before = SECTIONS.slice(0, SECTIONS.indexOf(name));
      const offset = before.reduce((sum, other) => sum + this.savedSizes[other], this.start);
      fill(this.fd, bytes.subarray(0, at - from), offset + from);
    }
    for (const part of this.added[name]) {
      if (at < to && at + part.length > from)
        part.copy(bytes, Math.max(0, at - from), Math.max(0, from - at));
      at += part.length;
    }
    return bytes;
  }

  addedBytes(name: LogSection): number {
    return this.added[name].reduce((sum, part) => sum + part.length, 0);
  }

  /** Failing to save only costs time. */
  save(path: string, tip: string): void {
    try {
      writeSealed(path, this.contents(tip));
    } catch {
      // A read-only repository can still be read.
    }
  }

  close(): void {
    if (this.fd !== undefined) closeSync(this.fd);
  }

  private size(name: LogSection): number {
    return this.savedSizes[name] + this.addedBytes(name);
  }

  private *contents(tip: string): Generator<Buffer> {
    const sizes = Object.fromEntries(SECTIONS.map((name) => [name, this.size(name)]));
    const { rows, sorts } = this;
    const header = Buffer.from(JSON.stringify({ version: INDEX_VERSION, tip, rows, sorts, sizes }));
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32LE(header.length);
    yield* [length, header];
    for (const name of SECTIONS)
      yield* [this.read(name, 0, this.savedSizes[name]), ...this.added[name]];
  }
}

function fill(fd: number, bytes: Buffer, position: number): Buffer {
  readSync(fd, bytes, 0, bytes.length, position);
  return bytes;
}
