import type { WorkspaceSettings } from "../../config/muconfig.ts";
import { mendHooks } from "../../gate/hooks.ts";
import { withoutRepositoryVariables } from "../../git/run.ts";
import type { Environment } from "../../system/paths.ts";
import type { ShellResult } from "../../system/shell.ts";
import { portOf, slotVariables, takeSlot } from "../../workspace/places.ts";
import { copyIgnoredFiles } from "../../workspace/provision.ts";
import type { Context } from "../context.ts";

export interface Prepared {
  slot: number;
  port: number;
  /** The environment for commands in the worktree. */
  env: Environment;
  /** Set if `setup` ran and failed. */
  failedSetup?: ShellResult;
}

/** Gives a workspace, or a gate's worktree, its slot and its copied files, and runs `setup`. */
export async function prepareWorktree(
  context: Context,
  path: string,
  settings: WorkspaceSettings,
  variables: Environment = {},
): Promise<Prepared> {
  const { repo, feedback } = context;
  const slot = await takeSlot(repo, path);
  const port = portOf(slot, settings.firstPort);
  const env = {
    ...withoutRepositoryVariables(context.env),
    ...slotVariables({ slot, port }),
    ...variables,
  };
  for (const warning of await copyIgnoredFiles(repo, path, settings)) feedback.warn(warning);
  if (!settings.setup) return { slot, port, env };

  feedback.progress(`Setting up: ${settings.setup}`);
  const { runShell } = await import("../../system/shell.ts");
  const options = { cwd: path, env, timeoutMs: settings.setupTimeoutMs, signal: feedback.signal };
  const result = await runShell(settings.setup, options);
  // An install often runs a hook manager's own.
  mendHooks(repo);
  return {
    slot,
    port,
    env,
    ...((result.exitCode !== 0 || result.timedOut) && { failedSetup: result }),
  };
}
