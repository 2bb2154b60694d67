import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { childProcess } from "../git/run.ts";
import type { Environment } from "../system/paths.ts";

const TIMEOUT_MS = 20_000;

export interface Ran {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Runs a short program. `state` asks tmux through this, so it must not load a library. */
export function runProgram(
  env: Environment,
  program: string,
  args: readonly string[],
  input = "",
): Promise<Ran> {
  // A tmux server keeps the folder that it starts in, so that must be no workspace.
  const options = { env, cwd: "/", timeout: TIMEOUT_MS, maxBuffer: 64 * 1024 * 1024 };
  return new Promise((done) => {
    const child = childProcess().execFile(program, args, options, (error, stdout, stderr) =>
      done({ ok: !error, stdout, stderr: stderr.trim() || (error?.message ?? "") }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

export function isInstalled(env: Environment, program: string, cwd = "/"): boolean {
  const folders = program.includes("/") ? [""] : (env.PATH ?? "").split(delimiter);
  return folders.some((folder) => {
    try {
      accessSync(resolve(cwd, folder, program), constants.X_OK);
      return statSync(resolve(cwd, folder, program)).isFile();
    } catch {
      return false;
    }
  });
}

export interface Process {
  pid: number;
  parent: number;
  group: number;
  /** It leads the group that reads its terminal. */
  inFront: boolean;
  ageMs: number;
  command: string;
}

/** A process and all that descend from it, itself first. Empty if `ps` cannot say. */
export async function processTree(env: Environment, root: number): Promise<Process[]> {
  const columns = ["pid", "ppid", "pgid", "tpgid", "etime", "args"].flatMap((c) => ["-o", `${c}=`]);
  const { stdout } = await runProgram(env, "ps", ["-A", ...columns]);
  const all = stdout.split("\n").map((line): Process => {
    const [pid, parent, group, front, age = "", ...command] = line.trim().split(/\s+/);
    const [s = 0, m = 0, h = 0, d = 0] = age.split(/[-:]/).map(Number).reverse();
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      inFront: pid === front,
      ageMs: (((d * 24 + h) * 60 + m) * 60 + s) * 1000,
      command: command.join(" "),
    };
  });
  const tree = all.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

export function signalProcess(pid: number, signal: string): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    // It has ended already.
    return false;
  }
}
