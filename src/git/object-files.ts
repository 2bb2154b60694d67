import { existsSync, readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { listDirectory } from "../system/files.ts";
import { PackFile, type StoredObject } from "./pack-file.ts";

export const MAX_OBJECT_BYTES = 1024 ** 3;
/** An open pack keeps its disk space even after git has replaced it. */
const KEEP_OPEN_MS = 250;
/** Past this, git searches them sooner than we can open them. */
const MAX_PACKS = 256;

/** Reads objects straight from the repository's files, since starting git costs a fifth of a write. */
export class ObjectFiles {
  /** By name; the last one that held an object is first. */
  private packs: { name: string; file: PackFile }[] = [];
  private unopened: string[] = [];
  private closing: NodeJS.Timeout | undefined;

  constructor(private readonly folder: string) {}

  /** Undefined if it is missing, borrowed, very large or damaged: git knows which. */
  find(oid: string): StoredObject | undefined {
    try {
      const name = Buffer.from(oid, "hex");
      return this.packs[0]?.file.find(name) ?? this.loose(oid) ?? this.packed(name);
    } catch {
      return undefined;
    }
  }

  close(): void {
    clearTimeout(this.closing);
    for (const { file } of this.packs) file.close();
    [this.packs, this.unopened, this.closing] = [[], [], undefined];
  }

  private loose(oid: string): StoredObject | undefined {
    const path = `${this.folder}/${oid.slice(0, 2)}/${oid.slice(2)}`;
    if (!existsSync(path)) return undefined;
    const deflated = readFileSync(path);
    // The default chunk would be 16 KB of garbage for each small object.
    const chunkSize = deflated.length * 3 + 64;
    const raw = inflateSync(deflated, { chunkSize, maxOutputLength: MAX_OBJECT_BYTES });
    const type = raw.toString("latin1", 0, raw.indexOf(32));
    return { type, content: raw.subarray(raw.indexOf(0) + 1) };
  }

  private packed(name: Buffer): StoredObject | undefined {
    for (let i = 0; i < this.packs.length || this.openAnother(); i++) {
      const object = this.packs[i]?.file.find(name);
      if (!object) continue;
      if (i > 0) this.packs.unshift(...this.packs.splice(i, 1));
      return object;
    }
    return undefined;
  }

  /** False if every pack is open. */
  private openAnother(): boolean {
    if (this.unopened.length === 0) {
      const open = new Set(this.packs.map(({ name }) => name));
      const indexes = listDirectory(`${this.folder}/pack`).filter((name) => name.endsWith(".idx"));
      this.unopened = indexes.filter((name) => !name.startsWith(".") && !open.has(name));
    }
    const name = this.packs.length < MAX_PACKS ? this.unopened.pop() : undefined;
    if (!name) return false;
    this.closing ??= setTimeout(() => this.close(), KEEP_OPEN_MS).unref();
    this.packs.push({ name, file: new PackFile(`${this.folder}/pack/${name.slice(0, -4)}`) });
    return true;
  }
}
