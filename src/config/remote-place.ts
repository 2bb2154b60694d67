import { madeIn } from "../git/made-in.ts";
import { inWorktree, type Repository } from "../git/repository.ts";
import type { GitPlace } from "../git/run.ts";
import type { Settings } from "./settings.ts";

/** Git takes a colon before any slash for a URL, or for ssh's `host:path`. */
const isRelativePath = (url: string) => !/^([/~]|[^/]*:)/.test(url);

/**
 * Where to run a fetch or a push. Git takes a relative path from the worktree that it runs in, and a
 * workspace is far from the checkout that the path was written for.
 */
export function placeForRemote(repo: Repository, settings: Settings, remote: string): GitPlace {
  const urls = ["url", "pushurl"].flatMap((key) => settings.all(`remote.${remote}.${key}`));
  const checkout = (urls.length > 0 ? urls : [remote]).some(isRelativePath) && madeIn(repo);
  return checkout ? inWorktree(repo, checkout) : repo;
}
