import { join } from "node:path";
import type { Repository } from "./repository.ts";
import { gitFailure, tryGit } from "./run.ts";
import { outwait, STALE_LOCK_MS } from "./stale-locks.ts";

/** git's exit code for unsetting a key that is not set. */
const NOT_SET = 5;

/** Runs `git config` on a file, by default the clone's own, past any lock that a killed run left. */
export async function editConfig(
  repo: Repository,
  edit: string[],
  file = join(repo.commonDir, "config"),
) {
  await outwait([`${file}.lock`], STALE_LOCK_MS);
  const args = ["config", "--file", file, ...edit];
  const { exitCode, stderr } = await tryGit(repo, args);
  if (exitCode !== 0 && exitCode !== NOT_SET) throw gitFailure(args, stderr);
}
