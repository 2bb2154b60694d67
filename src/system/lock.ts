import { lstatSync, lutimesSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { conflictError, failure } from "../model/errors.ts";
import { errorCode, ifPresent } from "./files.ts";
import { livenessOf, markProcess, type ProcessMark, sleep } from "./process.ts";

const HEARTBEAT_MS = 2000;
/** How long a holder whose process we cannot see may miss its heartbeat. */
const SILENCE_MS = 15_000;

export interface LockOptions {
  timeoutMs?: number;
  /** Called once, if someone else holds the lock. */
  onWait?: (pid: number) => void;
  signal?: AbortSignal | undefined;
}

/**
 * Runs the action while holding a lock between processes. The lock is a symbolic link that names
 * its holder, since a link appears together with its content. A dead holder's lock clears itself.
 */
export async function withLock<T>(
  path: string,
  action: () => T | Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  const mark = JSON.stringify(markProcess());
  await acquire(path, mark, options).catch((error) => Promise.reject(explain(path, error)));
  const beat = () => ifPresent(() => lutimesSync(path, new Date(), new Date()));
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  try {
    return await action();
  } finally {
    clearInterval(heartbeat);
    removeIfHeldBy(path, mark);
  }
}

async function acquire(path: string, mark: string, options: LockOptions): Promise<void> {
  const { timeoutMs = 120_000, onWait, signal } = options;
  const deadline = Date.now() + timeoutMs;
  const holders = new Set<string>();
  let held: string | undefined;
  // A waiter looks before it tries, since a failed try costs ten looks.
  for (let waits = 0; held !== undefined || !tryTake(path, mark); held = markAt(path)) {
    held ??= markAt(path);
    if (held === undefined) continue;
    const holder = JSON.parse(held) as ProcessMark;
    // Looking at a process costs time that the holder could use, so a waiter does it now and then.
    if ((waits % 8 === 0 || Date.now() >= deadline) && isAbandoned(path, holder)) {
      // Under a lock of its own, or a slow waiter could remove the next holder's link.
      const abandoned = held;
      await withLock(`${path}.break`, () => removeIfHeldBy(path, abandoned));
      continue;
    }
    signal?.throwIfAborted();
    if (Date.now() >= deadline) {
      throw conflictError("busy", `Process ${holder.pid} still holds the ${basename(path)} lock.`);
    }
    if (waits++ === 0) onWait?.(holder.pid);
    // Each new holder shows a longer queue, in which others will look often enough.
    if (holders.size < 3) holders.add(held);
    await sleep(1 + Math.random() * (Math.min(4 * waits, 50) + 25 * (holders.size - 1)));
  }
}

const markAt = (path: string) => ifPresent(() => readlinkSync(path));

export function isHeldByAnother(path: string): boolean {
  const mark = markAt(path);
  return mark !== undefined && (JSON.parse(mark) as ProcessMark).pid !== process.pid;
}

function tryTake(path: string, mark: string): boolean {
  try {
    symlinkSync(mark, path);
    return true;
  } catch (error) {
    if (errorCode(error) === "ENOENT") mkdirSync(dirname(path), { recursive: true });
    else if (errorCode(error) !== "EEXIST") throw error;
    return false;
  }
}

/** A lock is the first thing that any write makes, so this is where such a disk shows. */
const DISK_FAULTS: Record<string, string> = {
  EROFS: "the file system is read-only",
  EACCES: "permission is denied",
  ENOSPC: "no space is left on the disk",
  EDQUOT: "the disk quota is used up",
};

function explain(path: string, error: unknown): unknown {
  const cause = DISK_FAULTS[errorCode(error) ?? ""];
  return cause ? failure("not_writable", `Cannot write in ${dirname(path)}: ${cause}.`) : error;
}

function isAbandoned(path: string, holder: ProcessMark): boolean {
  const liveness = livenessOf(holder);
  if (liveness !== "unknown") return liveness === "dead";
  const lastBeat = lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  return Date.now() - lastBeat > SILENCE_MS;
}

function removeIfHeldBy(path: string, mark: string): void {
  ifPresent(() => readlinkSync(path) === mark && unlinkSync(path));
}
