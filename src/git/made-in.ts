import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { readText } from "../system/files.ts";
import type { Repository } from "./repository.ts";

/** In the git directory of each worktree that we add. */
export const MADE_IN_FILE = "mu-made-in";

/** The user's own checkout, if this worktree is one that we added from there. */
export function madeIn({ gitDir, commonDir }: Repository): string | undefined {
  const line = readText(join(gitDir, MADE_IN_FILE));
  if (line === undefined) return undefined;
  const folder = resolve(commonDir, line.slice(0, -1));
  return existsSync(folder) ? folder : dirname(commonDir);
}

/** That file's line, for a worktree that is added from here. */
export const madeInLine = (repo: Repository): string =>
  relative(realpathSync(repo.commonDir), madeIn(repo) ?? repo.cwd);
