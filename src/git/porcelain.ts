import { simpleGit } from "simple-git";
import { messageOf } from "../model/errors.ts";
import { type GitPlace, type GitResult, gitFailure } from "./run.ts";

export interface PorcelainOptions {
  /** Ends git after this long without output. */
  silenceMs?: number;
  signal?: AbortSignal | undefined;
}

/**
 * Runs fetch, push, worktree or cherry-pick through simple-git, and leaves the exit code to the
 * caller. simple-git waits 50 ms after a command that prints nothing, so do not pass `--quiet`.
 */
export async function tryPorcelain(
  place: GitPlace,
  args: readonly string[],
  { silenceMs, signal }: PorcelainOptions = {},
): Promise<GitResult> {
  let result: GitResult | undefined;
  const git = simpleGit({
    baseDir: place.cwd,
    // The environment and the settings are the user's own, so git gets all of them.
    allowEnvironment: Object.keys(place.env),
    allowConfig: ["*"],
    unsafe: { allowUnsafeConfigEnvCount: true },
    ...(silenceMs && { timeout: { block: silenceMs } }),
    ...(signal && { abort: signal }),
    errors(error, { exitCode, stdOut, stdErr }) {
      const text = (chunks: Buffer[]) => Buffer.concat(chunks).toString();
      const stderr = text(stdErr) || (error ? messageOf(error) : "");
      result = { exitCode: exitCode || (error ? 128 : 0), stdout: text(stdOut), stderr };
      return undefined;
    },
  }).env(place.env);
  await git.raw([...args]);
  if (!result) throw gitFailure(args, "it gave no result");
  return result;
}

/** Like `tryPorcelain`, for a command that must succeed. */
export async function porcelain(place: GitPlace, args: readonly string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await tryPorcelain(place, args);
  if (exitCode !== 0) throw gitFailure(args, stderr || stdout);
  return stdout;
}
