import { inflateSync } from "node:zlib";
import { PagedFile } from "../system/paged-file.ts";

export interface StoredObject {
  type: string;
  content: Buffer;
}

const TYPES = [undefined, "commit", "tree", "blob", "tag"];
const [OFFSET_DELTA, REF_DELTA] = [6, 7];
/** The magic number of an index, and version 2. */
const INDEX_HEADER = "ff744f6300000002";
const NAMES_START = 8 + 256 * 4;
/** Few enough names to read at once. */
const NAMES_PER_READ = 256;
const MAX_HEADER_BYTES = 48;
const MAX_SIZE = 4 * 1024 ** 2;
const MAX_CACHED_BYTES = 8 * 1024 ** 2;
const MAX_CHAIN = 250;

/** Reads small objects from one pack, by `gitformat-pack`. It throws at anything else. */
export class PackFile {
  private readonly index: PagedFile;
  private pack: PagedFile | undefined;
  private readonly fanOut: Buffer;
  private readonly isKnownVersion: boolean;
  /** By offset, since neighbours in history are deltas of each other. */
  private readonly cache = new Map<number, StoredObject>();
  private cachedBytes = 0;

  /** `path` has no extension. */
  constructor(private readonly path: string) {
    this.index = new PagedFile(`${path}.idx`);
    this.fanOut = this.index.bytes(0, NAMES_START);
    this.isKnownVersion = this.fanOut.toString("hex", 0, 8) === INDEX_HEADER;
  }

  find(name: Buffer): StoredObject | undefined {
    const offset = this.offsetOf(name);
    return offset === undefined ? undefined : this.objectAt(offset, name.length, 0);
  }

  close(): void {
    this.index.close();
    this.pack?.close();
  }

  private offsetOf(name: Buffer): number | undefined {
    const { index, fanOut } = this;
    if (!this.isKnownVersion) return undefined;
    const width = name.length;
    const upTo = (byte: number) => (byte < 0 ? 0 : fanOut.readUInt32BE(8 + byte * 4));
    const names = (from: number, count: number) =>
      index.bytes(NAMES_START + from * width, count * width);

    let [low, high] = [upTo(name[0]! - 1), upTo(name[0]!)];
    while (high - low > NAMES_PER_READ) {
      const middle = Math.floor((low + high) / 2);
      if (name.compare(names(middle, 1)) < 0) high = middle;
      else low = middle;
    }
    const at = high > low ? names(low, high - low).indexOf(name) : -1;
    if (at < 0 || at % width !== 0) return undefined;

    const offsets = NAMES_START + upTo(255) * (width + 4);
    const offset = index.bytes(offsets + (low + at / width) * 4, 4).readUInt32BE();
    if (offset < 2 ** 31) return offset;
    const wide = offsets + upTo(255) * 4 + (offset - 2 ** 31) * 8;
    return Number(index.bytes(wide, 8).readBigUInt64BE());
  }

  private objectAt(offset: number, width: number, depth: number): StoredObject {
    const cached = this.cache.get(offset);
    if (cached) return cached;
    this.pack ??= new PagedFile(`${this.path}.pack`);
    const cursor = new Cursor(this.pack.bytes(offset, MAX_HEADER_BYTES));
    const first = cursor.byte();
    const kind = (first >> 4) & 7;
    const size = (first & 15) + (first & 128 ? cursor.size() * 16 : 0);
    if (size > MAX_SIZE || depth > MAX_CHAIN) throw new RangeError("too large");

    let baseOffset: number | undefined;
    if (kind === OFFSET_DELTA) baseOffset = offset - cursor.distance();
    if (kind === REF_DELTA) baseOffset = this.offsetOf(cursor.take(width));
    const base = baseOffset === undefined ? undefined : this.objectAt(baseOffset, width, depth + 1);

    // The pack does not say how long the compressed data is, but deflate never adds more than this.
    const deflated = this.pack.bytes(offset + cursor.at, size + (size >> 3) + 64);
    const data = inflateSync(deflated, { chunkSize: size + 64, maxOutputLength: size + 1 });
    const type = base?.type ?? TYPES[kind];
    if (!type || data.length !== size) throw new RangeError("damaged");
    return this.remember(offset, { type, content: base ? applyDelta(base.content, data) : data });
  }

  private remember(offset: number, object: StoredObject): StoredObject {
    this.cachedBytes += object.content.length;
    if (this.cachedBytes > MAX_CACHED_BYTES) {
      this.cache.clear();
      this.cachedBytes = object.content.length;
    }
    this.cache.set(offset, object);
    return object;
  }
}

/** Git's variable-length numbers. */
class Cursor {
  at = 0;

  constructor(private readonly bytes: Buffer) {}

  byte(): number {
    if (this.at >= this.bytes.length) throw new RangeError("cut short");
    return this.bytes[this.at++]!;
  }

  take(length: number): Buffer {
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  size(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  distance(): number {
    for (let value = -1; ; ) {
      const byte = this.byte();
      value = (value + 1) * 128 + (byte & 127);
      if (byte < 128) return value;
    }
  }

  /** A number of which only the bytes that `present` marks are stored. */
  sparse(present: number): number {
    let value = 0;
    for (let bits = present, scale = 1; bits > 0; bits >>= 1, scale *= 256) {
      if (bits & 1) value += this.byte() * scale;
    }
    return value;
  }
}

function applyDelta(base: Buffer, delta: Buffer): Buffer {
  const cursor = new Cursor(delta);
  const [baseSize, size] = [cursor.size(), cursor.size()];
  if (baseSize !== base.length || size > MAX_SIZE) throw new RangeError("too large");
  const result = Buffer.allocUnsafe(size);
  let filled = 0;
  while (cursor.at < delta.length) {
    const op = cursor.byte();
    let part: Buffer;
    if (op < 128) part = cursor.take(op);
    else {
      const from = cursor.sparse(op & 15);
      part = base.subarray(from, from + (cursor.sparse((op >> 4) & 7) || 0x10000));
    }
    result.set(part, filled);
    filled += part.length;
  }
  if (filled !== size) throw new RangeError("damaged");
  return result;
}
