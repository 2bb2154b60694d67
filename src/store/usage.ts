import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../git/repository.ts";
import { git } from "../git/run.ts";
import { listDirectory } from "../system/files.ts";

/** The bytes that the history of these commits takes in git's object store. */
export async function historyBytes(repo: Repository, tips: readonly string[]): Promise<number> {
  const args = ["rev-list", "--objects", "--disk-usage", "--stdin"];
  return Number(await git(repo, args, { input: tips.map((tip) => `${tip}\n`).join("") }));
}

/** The whole object store, the user's code included. */
export async function objectUsage(repo: Repository): Promise<{ bytes: number; loose: number }> {
  const report = await git(repo, ["count-objects", "-v"]);
  const figure = (key: string) => Number(new RegExp(`^${key}: (\\d+)`, "m").exec(report)?.[1]);
  return { bytes: (figure("size") + figure("size-pack")) * 1024, loose: figure("count") };
}

/** Every file under a folder. Links are not followed, and what vanishes meanwhile is left out. */
export function filesUnder(folder: string): { path: string; bytes: number; modified: number }[] {
  return listDirectory(folder).flatMap((name) => {
    const path = join(folder, name);
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (stat?.isDirectory()) return filesUnder(path);
    return stat ? { path, bytes: stat.size, modified: stat.mtimeMs } : [];
  });
}

export const totalBytes = (items: readonly { bytes: number }[]): number =>
  items.reduce((sum, { bytes }) => sum + bytes, 0);
