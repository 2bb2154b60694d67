import { dirname, join } from "node:path";
import { execa } from "execa";
import { withoutRepositoryVariables } from "../../git/run.ts";
import { shellStep } from "../../model/command.ts";
import { failure } from "../../model/errors.ts";
import { writeAtomically } from "../../system/files.ts";
import { type Environment, packagePath } from "../../system/paths.ts";
import type { Context } from "../context.ts";
import type { Files } from "./sample.ts";

export interface Scene {
  heading: string;
  steps: { command: string; output: string; exitCode: number }[];
}

/** Runs the demo's commands for real, and keeps a transcript of those that the user should see. */
export class Stage {
  readonly scenes: Scene[] = [];
  private readonly env: Environment;

  constructor(private readonly context: Context) {
    const inherited = Object.entries(withoutRepositoryVariables(context.env));
    this.env = {
      // The user's agent name, hooks and signing keys have no part in the sample.
      ...Object.fromEntries(
        inherited.filter(([key]) => !/^(MU_(?!STATE_DIR)|GIT_CONFIG|NODE_TEST)/.test(key)),
      ),
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_AUTHOR_NAME: "demo",
      GIT_AUTHOR_EMAIL: "demo@example.com",
      GIT_COMMITTER_NAME: "demo",
      GIT_COMMITTER_EMAIL: "demo@example.com",
      PATH: [packagePath("bin"), dirname(process.execPath), context.env.PATH].join(":"),
    };
  }

  scene(heading: string): void {
    this.context.feedback.progress(heading);
    this.scenes.push({ heading, steps: [] });
  }

  /** Runs git off stage, and gives what it printed. */
  async quietly(cwd: string, args: string[], { fails = false } = {}) {
    const { all, exitCode = 1 } = await execa("git", args, {
      cwd,
      env: this.env,
      extendEnv: false,
      stdin: "ignore",
      all: true,
      reject: false,
      cancelSignal: this.context.feedback.signal,
    });
    const { command } = shellStep("", "git", ...args);
    if (fails === (exitCode !== 0)) return { command, output: all ?? "", exitCode };
    throw failure("demo_failed", `In ${cwd}, \`${command}\` exited ${exitCode}:\n${all}`);
  }

  async show(cwd: string, args: string[], options?: { fails: boolean }): Promise<void> {
    this.scenes.at(-1)?.steps.push(await this.quietly(cwd, args, options));
  }

  /** Puts a folder of programs on the path, so that the transcript can name them briefly. */
  install(folder: string, files: Files): void {
    writeFiles(folder, files);
    this.env.PATH = `${folder}:${this.env.PATH}`;
  }

  async commit(cwd: string, message: string, files: Files = {}): Promise<void> {
    writeFiles(cwd, files);
    await this.quietly(cwd, ["add", "--all"]);
    await this.quietly(cwd, ["commit", "--message", message]);
  }
}

function writeFiles(folder: string, files: Files): void {
  for (const [name, text] of Object.entries(files)) {
    const mode = text.startsWith("#!") ? 0o755 : 0o644;
    writeAtomically(join(folder, name), text, { durable: false, mode });
  }
}
