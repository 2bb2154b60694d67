import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { syncDirectory } from "../system/files.ts";
import type { RefUpdate } from "./ref-writer.ts";
import { refInFiles } from "./refs.ts";
import type { Repository } from "./repository.ts";

/**
 * Moves a ref that exists, as git does with refs in files: take `<ref>.lock`, compare, fill it,
 * sync it, and rename it over the ref. True once that is done. Otherwise nothing has changed, and
 * git must be asked, which keeps reflogs, waits for a lock and knows why a write fails.
 */
export function swapRefFile(repo: Repository, { ref, from, to }: RefUpdate): boolean {
  if (!to || existsSync(join(repo.commonDir, "logs", ref))) return false;
  const path = join(repo.commonDir, ref);
  const lock = `${path}.lock`;
  let fd: number | undefined;
  try {
    fd = openSync(lock, "wx");
    // Git takes this lock to move, delete or prune the ref, so the value now stands still.
    const now = refInFiles(repo, ref);
    if (!now || (from !== undefined && now !== from)) throw new Error("not ours to move");
    writeFileSync(fd, `${to}\n`);
    fsyncSync(fd);
    renameSync(lock, path);
  } catch {
    if (fd !== undefined) rmSync(lock, { force: true });
    return false;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  syncDirectory(dirname(path));
  return true;
}
