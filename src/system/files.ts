import {
  closeSync,
  fsyncSync,
  futimesSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** The action's result, or undefined if the file that it needs is not there. */
export function ifPresent<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

export const readText = (path: string): string | undefined =>
  ifPresent(() => readFileSync(path, "utf8"));

/** For what is usually missing, since an error costs as much as twenty looks. */
const ifExists = <T>(path: string, action: () => T) =>
  ifPresent(() => statSync(path, { throwIfNoEntry: false }) && action());

export const readBytes = (path: string): Buffer | undefined =>
  ifExists(path, () => readFileSync(path));

export const listDirectory = (path: string): string[] =>
  ifExists(path, () => readdirSync(path)) ?? [];

export function readJson<T>(path: string): T | undefined {
  const text = readText(path);
  return text === undefined ? undefined : (JSON.parse(text) as T);
}

export interface WriteOptions {
  /** Off for a cache that can tell when it is torn. */
  durable?: boolean;
  mode?: number;
  /** In seconds. */
  modifiedAt?: number;
}

/** Readers see the old content or the new, never a part. Makes the folder if need be. */
export function writeAtomically(
  path: string,
  content: string | Iterable<Uint8Array>,
  { durable = true, mode = 0o666, modifiedAt }: WriteOptions = {},
): void {
  const temporary = `${path}.${process.pid}.tmp`;
  const open = () => openSync(temporary, "w", mode);
  let fd = ifPresent(open);
  if (fd === undefined) {
    mkdirSync(dirname(path), { recursive: true });
    fd = open();
  }
  try {
    for (const part of typeof content === "string" ? [content] : content) writeFileSync(fd, part);
    if (modifiedAt !== undefined) futimesSync(fd, modifiedAt, modifiedAt);
    if (durable) fsyncSync(fd);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
}

export function writeJson(path: string, value: unknown): void {
  writeAtomically(path, `${JSON.stringify(value)}\n`);
}

/** Makes the renames in a folder survive a power cut. */
export function syncDirectory(path: string): void {
  const fd = ifPresent(() => openSync(path, "r"));
  if (fd === undefined) return;
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
