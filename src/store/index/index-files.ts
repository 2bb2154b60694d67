import { closeSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Delta, Draft } from "../../model/draft.ts";
import { EMPTY_STATE } from "../../model/state.ts";
import { listDirectory } from "../../system/files.ts";
import type { LogEntry, Version } from "../version.ts";
import { INDEX_VERSION, type SnapshotInfo } from "./layout.ts";
import { openSealed, writeSealed } from "./sealed-file.ts";
import { Snapshot } from "./snapshot.ts";
import { writeSnapshot } from "./write-snapshot.ts";

/** The small file that each write replaces: a snapshot, and what has changed since it. */
interface Head {
  version: number;
  tip: string;
  count: number;
  snapshot: SnapshotInfo | null;
  delta: Delta;
  recent: LogEntry[] | null;
}

const HEAD = "head";
/** Every read parses the delta, so past either size it is folded into a new snapshot. */
const MAX_DELTA_RECORDS = 64;
const MAX_HEAD_LENGTH = 256 * 1024;

/** The version that was last saved here. Undefined if the index is missing or damaged. */
export function loadIndex(directory: string, workstream: string): Version | undefined {
  try {
    const file = openSealed(join(directory, HEAD));
    if (!file) return undefined;
    const text = readFileSync(file.fd, "utf8");
    closeSync(file.fd);
    const { version, tip, count, snapshot, delta, recent } = JSON.parse(text) as Head;
    if (version !== INDEX_VERSION) return undefined;
    const base = snapshot ? Snapshot.open(directory, snapshot) : EMPTY_STATE;
    return base && { workstream, tip, count, state: new Draft(base, delta), recent };
  } catch {
    return undefined;
  }
}

/** Gives back the same version, perhaps over a new snapshot. Failing to save only costs time. */
export function saveIndex(directory: string, version: Version): Version {
  try {
    const delta = version.state.delta();
    const records = delta.tasks.length + delta.addedNotes.length + delta.removedNotes.length;
    const text = records <= MAX_DELTA_RECORDS && headText(version, delta);
    if (text && text.length <= MAX_HEAD_LENGTH) {
      writeSealed(join(directory, HEAD), text, false);
      return version;
    }
    return compact(directory, version);
  } catch {
    return version;
  }
}

function compact(directory: string, version: Version): Version {
  const old = listDirectory(directory).filter((name) => name !== HEAD);
  const info = writeSnapshot(directory, `${version.tip}.${process.pid}`, version.state);
  const snapshot = Snapshot.open(directory, info);
  if (!snapshot) return version;
  const compacted = { ...version, state: new Draft(snapshot) };
  writeSealed(join(directory, HEAD), headText(compacted, compacted.state.delta()), false);
  for (const name of old) if (name !== info.file) rmSync(join(directory, name), { force: true });
  return compacted;
}

function headText({ tip, count, state, recent }: Version, delta: Delta): string {
  const snapshot = state.base instanceof Snapshot ? state.base.info : null;
  const head: Head = { version: INDEX_VERSION, tip: tip ?? "", count, snapshot, delta, recent };
  return JSON.stringify(head);
}
