import type { Settings } from "../config/settings.ts";
import type { Repository } from "../git/repository.ts";
import { childProcess } from "../git/run.ts";

const OPS_BETWEEN_CHECKS = 100;

/** Lets git pack loose objects as it does after `git commit`, without making the writer wait. */
export function packNowAndThen(repo: Repository, settings: Settings, opCount: number): void {
  if (opCount % OPS_BETWEEN_CHECKS !== 0 || !settings.flag("maintenance.auto", true)) return;
  const options = { cwd: repo.cwd, env: repo.env, detached: true, stdio: "ignore" } as const;
  childProcess()
    .spawn("git", ["maintenance", "run", "--auto", "--quiet"], options)
    .on("error", () => {})
    .unref();
}
