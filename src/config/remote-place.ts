import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { inWorktree, type Repository } from "../git/repository.ts";
import type { GitPlace } from "../git/run.ts";
import type { Settings } from "./settings.ts";

/**
 * Where to run a fetch or a push. Git takes a relative path from the worktree that it runs in, and a
 * workspace is far from the clone that the path was written for.
 */
export function placeForRemote(repo: Repository, settings: Settings, remote: string): GitPlace {
  const { cwd, gitDir, commonDir } = repo;
  if (gitDir === commonDir) return repo;
  const clone = basename(commonDir) === ".git" ? dirname(commonDir) : commonDir;
  const urls = ["url", "pushurl"].flatMap((key) => settings.all(`remote.${remote}.${key}`));
  const leadsFrom = (folder: string, url: string) =>
    [url, `${url}.git`].some((path) => existsSync(resolve(folder, path)));
  const needsClone = (url: string) => leadsFrom(clone, url) && !leadsFrom(cwd, url);
  return (urls.length > 0 ? urls : [remote]).some(needsClone) ? inWorktree(repo, clone) : repo;
}
