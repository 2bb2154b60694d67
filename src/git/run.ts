import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { failure, type MuError } from "../model/errors.ts";
import type { Environment } from "../system/paths.ts";

/** Where git runs: a repository, or one of its worktrees. */
export interface GitPlace {
  cwd: string;
  env: Environment;
}

export interface GitResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

export interface GitOptions {
  /** A list is written part by part, which spares a large input a copy. */
  input?: string | Uint8Array | Uint8Array[];
  env?: Environment;
}

/** For git commands on our own refs and worktrees, which the user's hooks have no say in. */
export const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

/**
 * For git commands that compress many small objects. Otherwise glibc hands zlib's buffers back to
 * the kernel after each one, which takes longer than the compressing.
 */
export const KEEP_HEAP = { MALLOC_TOP_PAD_: "4194304" };

const REPOSITORY_VARIABLE =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|GRAFT_FILE|SHALLOW_FILE|NAMESPACE)$/;

export function withoutRepositoryVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([key]) => !REPOSITORY_VARIABLE.test(key)));
}

/** Loaded on first use: most reads start no process, and this module costs them 2 ms. */
export function childProcess() {
  return process.getBuiltinModule("node:child_process");
}

export function spawnGit(
  place: GitPlace,
  args: readonly string[],
  env?: Environment,
): ChildProcessWithoutNullStreams {
  const child = childProcess().spawn("git", args, {
    cwd: place.cwd,
    env: { ...place.env, ...env },
  });
  // When git exits early, its exit code and message say why; the broken pipe does not.
  child.stdin.on("error", () => {});
  return child;
}

/** Runs a plumbing command, and leaves its exit code to the caller. */
export function tryGit(
  place: GitPlace,
  args: readonly string[],
  { input, env }: GitOptions = {},
): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(place, args, env);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk) => stdout.push(chunk));
    child.stderr.on("data", (chunk) => stderr.push(chunk));
    child.on("error", (error) => reject(gitFailure(args, `${error.message} in ${place.cwd}`)));
    child.on("close", (exitCode) =>
      resolve({
        exitCode: exitCode ?? 128,
        stdout: Buffer.concat(stdout).toString(),
        stderr: Buffer.concat(stderr).toString(),
      }),
    );
    child.stdin.cork();
    for (const part of [input ?? []].flat()) child.stdin.write(part);
    child.stdin.end();
  });
}

/** Runs a plumbing command that must succeed. Gives its output without the last newline. */
export async function git(
  place: GitPlace,
  args: readonly string[],
  options?: GitOptions,
): Promise<string> {
  const { exitCode, stdout, stderr } = await tryGit(place, args, options);
  if (exitCode !== 0) throw gitFailure(args, stderr || `exit ${exitCode}`);
  return stdout.replace(/\n$/, "");
}

export async function gitLines(
  place: GitPlace,
  args: readonly string[],
  options?: GitOptions,
): Promise<string[]> {
  const output = await git(place, args, options);
  return output.split(args.includes("-z") ? "\0" : "\n").filter(Boolean);
}

export function gitFailure(args: readonly string[], detail: string): MuError {
  const command = args.find((arg, i) => !arg.startsWith("-") && args[i - 1] !== "-c");
  return failure("git_failed", `git ${command} failed: ${detail.trim()}`);
}
