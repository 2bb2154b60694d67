import { type PorcelainOptions, tryPorcelain } from "./porcelain.ts";
import type { GitPlace, GitResult } from "./run.ts";

export const DEFAULT_SILENCE_SECONDS = 30;

/** A URL's user and password, and so any token, are never printed or stored. */
export function withoutCredentials(text: string): string {
  return text.replace(/(\b[a-z][a-z0-9+.-]*:\/\/)[^/\s]*@/gi, "$1");
}

/** Runs a fetch or a push. It never waits on a prompt, and its output holds no credentials. */
export async function talkToRemote(
  place: GitPlace,
  args: readonly string[],
  options: PorcelainOptions,
): Promise<GitResult> {
  const env = { GIT_TERMINAL_PROMPT: "0", ...place.env, LC_ALL: "C" };
  const { exitCode, stdout, stderr } = await tryPorcelain({ ...place, env }, args, options);
  return { exitCode, stdout: withoutCredentials(stdout), stderr: withoutCredentials(stderr) };
}
