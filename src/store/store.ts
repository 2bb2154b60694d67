import { listRefs, readRef, refDirectories } from "../git/refs.ts";
import { localPath, type Repository } from "../git/repository.ts";
import { NAME } from "../model/names.ts";
import type { Database } from "./database.ts";
import { WORKSTREAM_REFS, workstreamRef } from "./format.ts";
import { keepAsShared, loadIndex, loadShared, saveIndex } from "./index/index-files.ts";
import { emptyVersion, type Version } from "./version.ts";

/** Of a millisecond each. */
const WAITS_FOR_INDEX = 10;

/** Reads workstreams. With a fresh index it starts no process and decodes no CBOR. */
export class Store {
  private readonly versions = new Map<string, Version>();
  private readonly unsaved = new Set<Version>();
  private opening: Promise<Database> | undefined;

  constructor(readonly repo: Repository) {}

  /** The tip of each workstream that has a ref, torn down or not, in order of name. */
  async tips(): Promise<Map<string, string>> {
    const refs = await listRefs(this.repo, WORKSTREAM_REFS);
    return new Map([...refs].filter(([name]) => NAME.test(name)).sort());
  }

  async read(workstream: string, patience = WAITS_FOR_INDEX): Promise<Version> {
    const tip = await readRef(this.repo, workstreamRef(workstream));
    if (!tip) return emptyVersion(workstream);
    const held = this.versions.get(workstream);
    if (held?.tip === tip) return held;
    const indexed = loadIndex(this.indexDirectory(workstream), workstream, held);
    if (indexed) this.versions.set(workstream, indexed);
    if (indexed?.tip === tip) return indexed;
    if (indexed && patience > 0 && (await this.isBeingWritten(workstream, tip)))
      return this.read(workstream, patience - 1);
    const database = await this.database();
    const rebuild = () => database.versionAt(emptyVersion(workstream), tip);
    // The index may be of a commit that has since been pruned.
    return this.remember(
      await (indexed ? database.versionAt(indexed, tip).catch(rebuild) : rebuild()),
    );
  }

  async readAll(): Promise<Version[]> {
    const versions: Version[] = [];
    for (const workstream of (await this.tips()).keys()) versions.push(await this.read(workstream));
    return versions;
  }

  /** Puts a version in the index. */
  remember(version: Version): Version {
    const saved = saveIndex(this.indexDirectory(version.workstream), version);
    this.versions.set(version.workstream, saved);
    return saved;
  }

  /** The same, but the index is saved while the caller next waits, as for a push. */
  rememberSoon(version: Version): void {
    this.versions.set(version.workstream, version);
    this.unsaved.add(version);
    setImmediate(() => this.flush());
  }

  /** Call it when the remote has this clone's tip. */
  markShared(workstream: string): void {
    this.flush();
    keepAsShared(this.indexDirectory(workstream));
  }

  /** The version that the remote had when last marked, if the index still holds it. */
  lastShared(workstream: string): Version | undefined {
    return loadShared(this.indexDirectory(workstream), workstream, this.versions.get(workstream));
  }

  /** Git's objects and refs, for whatever the index cannot answer, and for every write. */
  database(): Promise<Database> {
    this.opening ??= import("./database.ts").then(({ Database }) => new Database(this.repo));
    return this.opening;
  }

  /** Where a write to any workstream shows. */
  watchedDirectories(): string[] {
    return refDirectories(this.repo, WORKSTREAM_REFS);
  }

  indexDirectory(workstream: string): string {
    return localPath(this.repo, "index", workstream);
  }

  lockPath(workstream: string): string {
    return localPath(this.repo, "locks", `workstream-${workstream}`);
  }

  async close(): Promise<void> {
    this.flush();
    (await this.opening)?.close();
  }

  /** A writer saves the index just after it moves the ref, and a moment's wait is cheaper than git. */
  private async isBeingWritten(workstream: string, tip: string): Promise<boolean> {
    if ((await readRef(this.repo, workstreamRef(workstream))) !== tip) return true;
    const { isHeldByAnother } = await import("../system/lock.ts");
    if (!isHeldByAnother(this.lockPath(workstream))) return false;
    await new Promise((resolve) => setTimeout(resolve, 1));
    return true;
  }

  private flush(): void {
    for (const version of this.unsaved) {
      if (this.versions.get(version.workstream) === version) this.remember(version);
    }
    this.unsaved.clear();
  }
}
