import { closeSync, fstatSync, openSync } from "node:fs";
import { ifPresent, writeAtomically } from "../../system/files.ts";

/**
 * Index files get this modification time. Anything that later writes to one moves it, which shows
 * damage without the cost of a checksum on every read.
 */
const SEAL_SECONDS = 1_000_000_000;

export function writeSealed(
  path: string,
  content: string | Iterable<Uint8Array>,
  durable: boolean,
): void {
  writeAtomically(path, content, { durable, modifiedAt: SEAL_SECONDS });
}

/** A descriptor for the file, unless it is missing or was changed. */
export function openSealed(path: string): { fd: number; size: number } | undefined {
  const fd = ifPresent(() => openSync(path, "r"));
  if (fd === undefined) return undefined;
  const { mtimeMs, size } = fstatSync(fd);
  if (mtimeMs === SEAL_SECONDS * 1000) return { fd, size };
  closeSync(fd);
  return undefined;
}
