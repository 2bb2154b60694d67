import { rmSync } from "node:fs";
import { setAsideDamagedObjects } from "../git/damage.ts";
import { localPath } from "../git/repository.ts";
import { type Link, PLAN_PATTERNS } from "./link.ts";

/** Fetches the plan's objects as if this clone had none. It moves none of our own refs. */
export async function refetch(link: Link): Promise<void> {
  const { repo } = link.peer;
  rmSync(localPath(repo, "index"), { recursive: true, force: true });
  setAsideDamagedObjects(repo);
  await link.fetch(PLAN_PATTERNS, { afresh: true });
}
