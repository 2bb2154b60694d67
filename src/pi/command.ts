import { execFile } from "node:child_process";
import { type Environment, packagePath } from "../system/paths.ts";

export interface Invocation {
  cwd: string | undefined;
  input?: string;
  env?: Environment;
  signal?: AbortSignal;
}

export interface Outcome<Result> {
  result: Result | undefined;
  /** Set unless it exited 0. */
  problem: string | undefined;
}

/** Runs a verb. The rules all live there, so the extension has none of its own. */
export function mu<Result>(args: string[], { input = "", env, ...rest }: Invocation) {
  const options = { ...rest, env: { ...process.env, ...env }, maxBuffer: 64 * 1024 * 1024 };
  return new Promise<Outcome<Result>>((resolve) => {
    const launcher = packagePath("bin", "git-mu");
    const child = execFile(launcher, ["--json", ...args], options, (error, stdout, stderr) => {
      const lastJson = (text: string) =>
        JSON.parse(/(?:^|\n)(\{.*\})\n$/s.exec(text)?.[1] ?? "null");
      const problem = error ? (lastJson(stderr)?.message ?? error.message) : undefined;
      resolve({ result: lastJson(stdout) ?? undefined, problem });
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}
