import { execa } from "execa";
import type { Environment } from "./paths.ts";

export interface ShellOptions {
  cwd: string;
  env: Environment;
  input?: string;
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
  /** Gets stdout and stderr, mixed, as they come. */
  onOutput?: (chunk: Buffer) => void;
  /** Gets the id of the process that leads the command's group. */
  onStart?: (pid: number) => void;
}

export interface ShellResult {
  exitCode: number;
  timedOut: boolean;
  /** The end of what it printed. */
  tail: string;
  durationMs: number;
}

const TAIL_BYTES = 64 * 1024;
/** How long a command has between SIGTERM and SIGKILL. */
export const GRACE_MS = 1000;

/**
 * Leads a new process group and runs the command ($1) in it. A guard waits on descriptor 3, which
 * closes however we end, even by SIGKILL, and then ends the whole group.
 */
const SUPERVISOR = `
( trap '' TERM; read _ <&3; kill -s TERM -- -$$; sleep ${GRACE_MS / 1000}; kill -s KILL -- -$$ ) >/dev/null 2>&1 &
exec sh -c "$1" 2>&1 3<&-`;

/** Runs a user's command. None of the processes that it starts outlives it, or us. */
export async function runShell(command: string, options: ShellOptions): Promise<ShellResult> {
  const { cwd, env, input, timeoutMs, signal, onOutput } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const child = execa("sh", ["-c", SUPERVISOR, "sh", command], {
    cwd,
    env,
    extendEnv: false,
    detached: true,
    stdio: [input === undefined ? "ignore" : "pipe", "pipe", "ignore", "pipe"],
    ...(input !== undefined && { input }),
    buffer: false,
    reject: false,
  });

  if (child.pid) options.onStart?.(child.pid);

  let tail = Buffer.alloc(0);
  child.stdout?.on("data", (chunk: Buffer) => {
    tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
    onOutput?.(chunk);
  });

  let timedOut = false;
  const stop = () => child.stdio[3]?.destroy();
  const timeOut = () => {
    timedOut = true;
    stop();
  };
  const timer = timeoutMs ? setTimeout(timeOut, Math.min(timeoutMs, 2 ** 31 - 1)) : undefined;
  signal?.addEventListener("abort", stop);
  let grace: NodeJS.Timeout | undefined;
  child.on("exit", () => {
    clearTimeout(timer);
    killGroup(child.pid);
    // A daemon that left the group may hold the pipe open for ever.
    grace = setTimeout(() => child.stdout?.destroy(), 1000);
  });

  const result = await child;
  clearTimeout(timer);
  clearTimeout(grace);
  signal?.removeEventListener("abort", stop);
  signal?.throwIfAborted();
  return {
    exitCode: child.exitCode ?? 128,
    timedOut,
    tail: child.pid ? tail.toString() : (result.shortMessage ?? ""),
    durationMs: Math.round(performance.now() - started),
  };
}

function killGroup(leader: number | undefined): void {
  try {
    if (leader) process.kill(-leader, "SIGKILL");
  } catch {
    // The group is empty already.
  }
}
