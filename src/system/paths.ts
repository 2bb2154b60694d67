import { homedir } from "node:os";
import { join, resolve } from "node:path";

export type Environment = Record<string, string | undefined>;

/** Where workspaces and gate worktrees live. */
export function stateDirectory(env: Environment): string {
  if (env.MU_STATE_DIR) return resolve(env.MU_STATE_DIR);
  return join(env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state"), "git-mu");
}

/** A path in the installed package. The running code is always a bundle in its `dist`. */
export function packagePath(...parts: string[]): string {
  return join(__dirname, "..", ...parts);
}
