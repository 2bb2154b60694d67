import type { Settings } from "../config/settings.ts";
import type { NewCommit } from "../git/commit-writer.ts";
import { fastImportWriter } from "../git/fast-import-writer.ts";
import { looseWriter } from "../git/loose-writer.ts";
import { ObjectReader } from "../git/objects.ts";
import { swapRefFile } from "../git/ref-file.ts";
import { type RefUpdate, RefWriter } from "../git/ref-writer.ts";
import type { Repository } from "../git/repository.ts";
import type { RecordReader } from "./records.ts";
import { stateAfter, type Version } from "./version.ts";

/** Past this, one pack is cheaper than a synced file for each object. */
const MAX_LOOSE_FILES = 32;

/** The objects and refs of a repository, with the git processes that are kept for them. */
export class Database {
  readonly objects: ObjectReader;
  readonly refs: RefWriter;

  constructor(readonly repo: Repository) {
    this.objects = new ObjectReader(repo);
    this.refs = new RefWriter(repo);
  }

  /** Loaded on demand: a write over a fresh index has nothing to validate. */
  async records(workstream: string, objects = this.objects): Promise<RecordReader> {
    const { RecordReader } = await import("./records.ts");
    return new RecordReader(objects, workstream);
  }

  /** The workstream at any commit, validated. The closer `near` is to it, the less is read. */
  async versionAt(near: Version, tip: string, objects = this.objects): Promise<Version> {
    if (near.tip === tip) return near;
    const { readDelta } = await import("./read-delta.ts");
    const records = await this.records(near.workstream, objects);
    const delta = await readDelta(records, near.state, near.tip, tip);
    const { count } = await records.header(tip);
    return {
      workstream: near.workstream,
      tip,
      count,
      state: stateAfter(near, delta),
      recent: null,
    };
  }

  writeCommit(settings: Settings, commit: NewCommit, objects = this.objects): Promise<string> {
    const needsGit =
      commit.files.size > MAX_LOOSE_FILES ||
      (settings.get("extensions.objectformat") ?? "sha1") !== "sha1" ||
      !this.hasPlainFiles(settings);
    return (needsGit ? fastImportWriter(this.repo) : looseWriter(this.repo, objects))(commit);
  }

  /** `refs.update`, without starting git if it is one ref in a file. */
  async moveRefs(settings: Settings, ...updates: RefUpdate[]): Promise<boolean> {
    const [only] = updates.length === 1 && this.hasPlainRefs(settings) ? updates : [];
    // A prune may have taken the object, and a ref to nothing breaks every fetch.
    const isSound = only?.to && (await this.objects.find(only.to));
    return (isSound && swapRefFile(this.repo, only)) || this.refs.update(...updates);
  }

  /** Starts git now if a write will need it, so that it is ready once the objects are. */
  warmUp(settings: Settings): void {
    if (!this.hasPlainRefs(settings)) this.refs.warmUp();
  }

  close(): void {
    this.objects.close();
    this.refs.close();
  }

  /** New files go in the usual place, with the usual permissions. */
  private hasPlainFiles(settings: Settings): boolean {
    const isShared = settings.get("core.sharedrepository") !== undefined;
    return !isShared && this.repo.env.GIT_OBJECT_DIRECTORY === undefined;
  }

  private hasPlainRefs(settings: Settings): boolean {
    const storage = this.repo.env.GIT_REFERENCE_BACKEND ?? settings.get("extensions.refstorage");
    return (storage ?? "files") === "files" && this.hasPlainFiles(settings);
  }
}
