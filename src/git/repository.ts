import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { shellStep } from "../model/command.ts";
import { usageError } from "../model/errors.ts";
import { readText } from "../system/files.ts";
import type { Environment } from "../system/paths.ts";
import { tryGit, withoutRepositoryVariables } from "./run.ts";

export interface Repository {
  /** This worktree's own git directory. */
  gitDir: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
  /** Null in a bare repository. */
  workTree: string | null;
  /** Where git commands run. */
  cwd: string;
  env: Environment;
}

const DISCOVERY_VARIABLES = [
  "GIT_DIR",
  "GIT_COMMON_DIR",
  "GIT_WORK_TREE",
  "GIT_CEILING_DIRECTORIES",
];

/** Starting git costs a fifth of a read, so the plain case is found without it. */
export async function findRepository(cwd: string, env: Environment): Promise<Repository> {
  const plain = DISCOVERY_VARIABLES.some((name) => env[name]) ? undefined : walkUp(cwd);
  const found = plain ?? (await askGit(cwd, env));
  return { ...found, cwd: found.workTree ?? found.gitDir, env: pinned(found, cwd, env) };
}

/** Another worktree of the same repository, as a place to run git. */
export function inWorktree({ env }: Repository, path: string): Pick<Repository, "cwd" | "env"> {
  return {
    cwd: path,
    env: { ...withoutRepositoryVariables(env), GIT_CEILING_DIRECTORIES: dirname(path) },
  };
}

/** A path for what is true of this clone only. */
export function localPath({ commonDir }: Repository, ...parts: string[]): string {
  return join(commonDir, "mu", ...parts);
}

type Location = Pick<Repository, "gitDir" | "commonDir" | "workTree">;

function walkUp(start: string): Location | undefined {
  for (let dir = realpathSync.native(start); dir !== dirname(dir); dir = dirname(dir)) {
    const dotGit = join(dir, ".git");
    const stat = statSync(dotGit, { throwIfNoEntry: false });
    if (!stat) {
      if (existsSync(join(dir, "HEAD"))) return undefined;
      continue;
    }
    // Whether to trust someone else's repository is git's decision, by safe.directory.
    if (stat.uid !== process.getuid?.()) return undefined;
    const link = stat.isFile() ? /^gitdir: (.+)$/m.exec(readText(dotGit) ?? "")?.[1] : ".git";
    const gitDir = resolve(dir, link ?? ".git");
    if (!existsSync(join(gitDir, "HEAD"))) return undefined;
    const common = stat.isFile() ? readText(join(gitDir, "commondir"))?.trimEnd() : undefined;
    return { gitDir, commonDir: resolve(gitDir, common ?? "."), workTree: dir };
  }
  return undefined;
}

async function askGit(cwd: string, env: Environment): Promise<Location> {
  const questions = ["--git-dir", "--git-common-dir", "--show-toplevel"];
  // The last question fails in a bare repository, after the others are answered.
  const answer = await tryGit({ cwd, env }, ["rev-parse", "--path-format=absolute", ...questions]);
  const [gitDir, commonDir, workTree] = answer.stdout.split("\n");
  if (gitDir && commonDir) return { gitDir, commonDir, workTree: workTree || null };
  throw usageError(
    "not_a_repository",
    `git mu needs a git repository. ${answer.stderr.replace(/^fatal: /, "git says: ").trim()}`,
    shellStep("make one here", "git", "init"),
    shellStep("or try a sample", "git", "mu", "demo"),
  );
}

/** A hook's variables are relative to where it ran, and git will run somewhere else. */
function pinned(found: Location, cwd: string, env: Environment): Environment {
  if (!env.GIT_DIR && !env.GIT_WORK_TREE && !env.GIT_INDEX_FILE) return env;
  const result = { ...env };
  if (env.GIT_DIR) result.GIT_DIR = found.gitDir;
  if (env.GIT_WORK_TREE) result.GIT_WORK_TREE = resolve(cwd, env.GIT_WORK_TREE);
  if (env.GIT_INDEX_FILE) result.GIT_INDEX_FILE = resolve(cwd, env.GIT_INDEX_FILE);
  return result;
}
