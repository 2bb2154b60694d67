import { closeSync, existsSync, fstatSync, openSync, readFileSync, unlinkSync } from "node:fs";
import { ifPresent, type WriteOptions, writeAtomically } from "./files.ts";

/**
 * Cached files get this modification time. Anything that later writes to one moves it, which shows
 * damage without the cost of a checksum on every read.
 */
const SEAL_SECONDS = 1_000_000_000;

export function writeSealed(
  path: string,
  content: string | Iterable<Uint8Array>,
  options: WriteOptions = {},
): void {
  writeAtomically(path, content, { ...options, modifiedAt: SEAL_SECONDS });
}

/** For `readSealedJson`. Failing only costs time, so a read-only repository can still be read. */
export function keepSealedJson(path: string, value: unknown): void {
  try {
    // A rename over a file makes ext4 start on the disk at once, which doubles the cost.
    if (existsSync(path)) unlinkSync(path);
    writeSealed(path, JSON.stringify(value), { durable: false, mode: 0o600 });
  } catch {}
}

/** Undefined if the file is missing, torn or was changed. */
export function readSealedJson<T>(path: string): T | undefined {
  let fd: number | undefined;
  try {
    fd = openSealed(path)?.fd;
    return fd === undefined ? undefined : JSON.parse(readFileSync(fd, "utf8"));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** A descriptor for the file, unless it is missing or was changed. */
export function openSealed(path: string): { fd: number; size: number } | undefined {
  const fd = existsSync(path) ? ifPresent(() => openSync(path, "r")) : undefined;
  if (fd === undefined) return undefined;
  const { mtimeMs, size } = fstatSync(fd);
  if (mtimeMs === SEAL_SECONDS * 1000) return { fd, size };
  closeSync(fd);
  return undefined;
}
