import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { localPath, type Repository } from "../git/repository.ts";
import { listDirectory } from "../system/files.ts";
import { type Link, PLAN_PATTERNS } from "./link.ts";

/** Fetches the plan's objects as if this clone had none. It moves none of our own refs. */
export async function refetch(link: Link): Promise<void> {
  const { repo } = link.peer;
  rmSync(localPath(repo, "index"), { recursive: true, force: true });
  removeEmptyObjects(repo);
  await link.fetch(PLAN_PATTERNS, { afresh: true });
}

/** A power cut leaves these. They hold nothing, and git dies on one instead of replacing it. */
function removeEmptyObjects({ commonDir }: Repository): void {
  const objects = join(commonDir, "objects");
  const inside = (folder: string, pattern: RegExp) =>
    listDirectory(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
  for (const folder of inside(objects, /^[0-9a-f]{2}$/)) {
    for (const path of inside(folder, /^[0-9a-f]+$/)) {
      if (statSync(path, { throwIfNoEntry: false })?.size === 0) rmSync(path, { force: true });
    }
  }
}
