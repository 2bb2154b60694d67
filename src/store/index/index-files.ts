import { linkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Delta, Draft } from "../../model/draft.ts";
import { EMPTY_STATE } from "../../model/state.ts";
import { listDirectory } from "../../system/files.ts";
import { readSealedJson, writeSealed } from "../../system/sealed-file.ts";
import type { LogEntry, Version } from "../version.ts";
import { filesOf, INDEX_VERSION, LOG_FILES, type SnapshotInfo } from "./layout.ts";
import { type KnownRows, Snapshot, snapshotUnder } from "./snapshot.ts";
import { writeSnapshot } from "./write-snapshot.ts";

/** The small file that each write replaces: a snapshot, and what has changed since it. */
interface Head {
  version: number;
  tip: string;
  count: number;
  snapshot: SnapshotInfo | null;
  delta: Delta;
  /** Where the ids in the delta are in the snapshot. */
  rows: KnownRows;
  recent: LogEntry[] | null;
}

const HEAD = "head";
/** The head as it was when the remote last had the same. */
const SHARED = "shared";
/** Every read parses and places the delta, so past any of these it is folded into a new snapshot. */
const MAX_DELTA_RECORDS = 32;
const MAX_DELTA_EDGES = 512;
const MAX_HEAD_LENGTH = 256 * 1024;

/** The version that was last saved here. Undefined if the index is missing or damaged. */
export const loadIndex = (directory: string, workstream: string, held?: Version) =>
  load(directory, HEAD, workstream, held);

export const loadShared = (directory: string, workstream: string, held?: Version) =>
  load(directory, SHARED, workstream, held);

function load(
  directory: string,
  name: string,
  workstream: string,
  held?: Version,
): Version | undefined {
  try {
    const head = readHead(directory, name);
    if (!head) return undefined;
    const { tip, count, snapshot, delta, rows, recent } = head;
    // Only a garbage collection closes a snapshot, so one that is open is used again.
    const open = held && snapshotUnder(held.state);
    const reopen = (info: SnapshotInfo) =>
      open?.info.file === info.file ? open : Snapshot.open(directory, info);
    const base = snapshot ? reopen(snapshot)?.learn(rows) : EMPTY_STATE;
    return base && { workstream, tip, count, state: new Draft(base, delta), recent };
  } catch {
    return undefined;
  }
}

/** Keeps the version that was last saved, for `loadShared`. */
export function keepAsShared(directory: string): void {
  try {
    rmSync(join(directory, SHARED), { force: true });
    linkSync(join(directory, HEAD), join(directory, SHARED));
  } catch {
    // The next merge then reads more.
  }
}

/** Gives back the same version, perhaps over a new snapshot. Failing to save only costs time. */
export function saveIndex(directory: string, version: Version): Version {
  try {
    const delta = version.state.delta();
    const text = isSmall(delta) && isStillThere(directory, version) && headText(version, delta);
    if (text && text.length <= MAX_HEAD_LENGTH) {
      writeSealed(join(directory, HEAD), text, { durable: false });
      return version;
    }
    return compact(directory, version);
  } catch {
    return version;
  }
}

function readHead(directory: string, name: string): Head | undefined {
  const head = readSealedJson<Head>(join(directory, name));
  return head?.version === INDEX_VERSION ? head : undefined;
}

function isSmall({ tasks, addedNotes, removedNotes }: Delta): boolean {
  return (
    tasks.length + addedNotes.length + removedNotes.length <= MAX_DELTA_RECORDS &&
    tasks.reduce((sum, [, task]) => sum + (task?.blockedBy.length ?? 0), 0) <= MAX_DELTA_EDGES
  );
}

/** Another process may have replaced the snapshot that a version lies on, which we still have open. */
function isStillThere(directory: string, { state }: Version): boolean {
  return snapshotUnder(state)?.isIn(directory) ?? true;
}

function compact(directory: string, version: Version): Version {
  const old = listDirectory(directory);
  // Never a name in use, since a snapshot may lean on an older one.
  const file = `snapshot-${process.pid}-${process.hrtime.bigint()}`;
  const info = writeSnapshot(directory, file, version.state);
  const snapshot = Snapshot.open(directory, info);
  if (!snapshot) return version;
  const compacted = { ...version, state: new Draft(snapshot) };
  writeSealed(join(directory, HEAD), headText(compacted, compacted.state.delta()), {
    durable: false,
  });
  const snapshots = [info, readHead(directory, SHARED)?.snapshot].flatMap(filesOf);
  const kept = [HEAD, SHARED, ...Object.values(LOG_FILES), ...snapshots];
  for (const name of old) if (!kept.includes(name)) rmSync(join(directory, name), { force: true });
  return compacted;
}

function headText({ tip, count, state, recent }: Version, delta: Delta): string {
  const base = snapshotUnder(state);
  const rows = base?.rowsOf(delta.tasks.flatMap(([id, task]) => [id, ...(task?.blockedBy ?? [])]));
  const head: Head = {
    ...{ version: INDEX_VERSION, tip: tip ?? "", count, snapshot: base?.info ?? null },
    ...{ delta, rows: rows ?? {}, recent },
  };
  return JSON.stringify(head);
}
