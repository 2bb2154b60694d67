import { listRefs, readRef, refDirectories } from "../git/refs.ts";
import { localPath, type Repository } from "../git/repository.ts";
import { NAME } from "../model/names.ts";
import type { Database } from "./database.ts";
import { WORKSTREAM_REFS, workstreamRef } from "./format.ts";
import { loadIndex, saveIndex } from "./index/index-files.ts";
import { emptyVersion, type Version } from "./version.ts";

/** Reads workstreams. With a fresh index it starts no process and decodes no CBOR. */
export class Store {
  private readonly versions = new Map<string, Version>();
  private opening: Promise<Database> | undefined;

  constructor(readonly repo: Repository) {}

  /** The tip of each workstream that has a ref, torn down or not, in order of name. */
  async tips(): Promise<Map<string, string>> {
    const refs = await listRefs(this.repo, WORKSTREAM_REFS);
    return new Map([...refs].filter(([name]) => NAME.test(name)).sort());
  }

  async read(workstream: string): Promise<Version> {
    const tip = await readRef(this.repo, workstreamRef(workstream));
    if (!tip) return emptyVersion(workstream);
    const held = this.versions.get(workstream);
    if (held?.tip === tip) return held;
    const indexed = loadIndex(this.indexDirectory(workstream), workstream);
    if (indexed?.tip === tip) {
      this.versions.set(workstream, indexed);
      return indexed;
    }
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

  async close(): Promise<void> {
    (await this.opening)?.close();
  }
}
