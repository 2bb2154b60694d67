import type { Writable } from "node:stream";
import { isatty } from "node:tty";
import { childProcess, type GitPlace, type GitResult, gitFailure, KEEP_HEAP } from "./run.ts";

export const DEFAULT_SILENCE_SECONDS = 30;

export interface RemoteOptions {
  /** Ends git after this long without output, so pass `--progress`. */
  silenceMs?: number;
  signal?: AbortSignal | undefined;
  /** Never prompt, even on a terminal. */
  unattended?: boolean;
}

/**
 * Leads a new session, which has no terminal for ssh to prompt on. A guard waits on descriptor 3,
 * and ends git with its ssh or HTTP helper if that closes without a line, as it does when we die.
 */
const SUPERVISOR = `
( trap '' TERM; read _ <&3 && exit; kill -s TERM -- -$$; sleep 1; kill -s KILL -- -$$ ) >/dev/null 2>&1 &
exec git "$@" 3<&-`;

/** A daemon that git started, such as ssh's shared connection, may hold its output open. */
const OUTPUT_GRACE_MS = 500;

/** A URL's user and password, and so any token, are never printed or stored. */
export function withoutCredentials(text: string): string {
  // The first form is a password that holds a slash, which people forget to escape.
  return text.replace(/(\b[a-z][a-z0-9+.-]*:\/\/)([^/\s:@[]*:(?!\d+\/)\S*|[^/\s]*)@/gi, "$1");
}

/**
 * Runs a fetch or a push. It prompts only a person at a terminal, gives up on a silent remote, and
 * its output holds no credentials. simple-git cannot end the ssh or HTTP helper of a git that hangs.
 */
export function talkToRemote(
  place: GitPlace,
  args: readonly string[],
  { silenceMs, signal, unattended }: RemoteOptions,
): Promise<GitResult> {
  signal?.throwIfAborted();
  const mayPrompt = !unattended && !place.env.MU_AGENT_NAME && isatty(0) && isatty(2);
  const env = {
    ...KEEP_HEAP,
    ...place.env,
    LC_ALL: "C",
    ...(!mayPrompt && { GIT_TERMINAL_PROMPT: "0" }),
  };
  const { spawn } = childProcess();
  const child = mayPrompt
    ? spawn("git", args, { cwd: place.cwd, env, stdio: ["ignore", "pipe", "pipe"] })
    : spawn("sh", ["-c", SUPERVISOR, "sh", ...args], {
        cwd: place.cwd,
        env,
        detached: true,
        stdio: ["ignore", "pipe", "pipe", "pipe"],
      });
  const guard = (child.stdio[3] as Writable | undefined)?.on("error", () => {});
  const output = { stdout: "", stderr: "" };

  const stop = () => (guard ? guard.destroy() : child.kill());
  const giveUp = () => {
    output.stderr += `\nfatal: no answer for ${(silenceMs ?? 0) / 1000} s (mu.timeout)\n`;
    stop();
  };
  let timer = silenceMs ? setTimeout(giveUp, Math.min(silenceMs, 2 ** 31 - 1)) : undefined;
  signal?.addEventListener("abort", stop);
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
      timer?.refresh();
    });
  }

  return new Promise((resolve, reject) => {
    child.on("error", (error) => reject(gitFailure(args, error.message)));
    child.on("exit", () => {
      clearTimeout(timer);
      if (!guard?.destroyed) guard?.end("\n", stop);
      timer = setTimeout(() => {
        for (const stream of child.stdio) stream?.destroy();
      }, OUTPUT_GRACE_MS);
    });
    child.on("close", (exitCode) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
      if (signal?.aborted) return reject(signal.reason);
      resolve({
        exitCode: exitCode ?? 128,
        stdout: withoutCredentials(output.stdout),
        stderr: withoutCredentials(output.stderr),
      });
    });
  });
}

const NOISE =
  /^(remote: )?(\w+( \w+)?: +\d+%|(Enumerating|Counting) objects|Delta compression|Total \d|hint:|warning: ignoring --negotiation|From |To |Done$|error: failed to push|Please make sure|and the repository exists|[ =*+-]+ ?(\[|\w+\.\.))/;

/** What git or the remote had to say, on one line and without progress. */
export function complaint(stderr: string): string {
  const [cause = ""] = stderr.split("Another git process seems");
  const lines = cause.split(/[\r\n]+/).filter((line) => !NOISE.test(line));
  const said = lines.map((line) => line.replace(/^(remote: ?)?(fatal: |error: )?/, "").trim());
  return [...new Set(said.filter(Boolean))].slice(0, 3).join(" ").slice(0, 600);
}
