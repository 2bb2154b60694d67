import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A folder to run commands in: a clone, a bare remote or a workspace. */
export class Repo {
  constructor(path, env) {
    this.path = path;
    this.env = env;
  }

  /** The same place with more variables; an undefined one is unset. */
  with(env) {
    return new Repo(this.path, { ...this.env, ...env });
  }

  at(path) {
    return new Repo(path.startsWith("/") ? path : join(this.path, path), this.env);
  }

  /** Starts a program. The promise has its `child` and its `output` so far, and never rejects. */
  start(program, args, { input = "", detached = false } = {}) {
    const child = spawn(program, args, { cwd: this.path, env: this.env, detached });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    child.stdin.on("error", () => {}).end(input);
    const ended = new Promise((resolve) => {
      child.on("error", (error) => resolve({ exitCode: 127, stdout: "", stderr: error.message }));
      child.on("close", (exitCode, signal) => resolve({ exitCode, signal, ...output }));
    });
    return Object.assign(ended, { child, output });
  }

  /** `git mu`, as a user reads it: `{exitCode, stdout, stderr}`. */
  run(...args) {
    return this.start("git", ["mu", ...words(args)]);
  }

  /** `git mu --json`, whatever its exit: adds `json` from stdout, and `error` from stderr. */
  async attempt(...args) {
    const result = await this.start("git", ["mu", "--json", ...words(args)]);
    const errorLine = result.stderr.split("\n").find((line) => line.startsWith("{"));
    return {
      ...result,
      json: result.stdout ? JSON.parse(result.stdout) : undefined,
      error: errorLine && JSON.parse(errorLine),
    };
  }

  /** `git mu --json`, which must succeed. The first argument is split at spaces. */
  async mu(...args) {
    return succeeded(await this.attempt(...args), `git mu ${args.join(" ")}`).json;
  }

  tryGit(...args) {
    return this.start("git", words(args));
  }

  async git(...args) {
    return succeeded(await this.tryGit(...args), `git ${args.join(" ")}`).stdout.trimEnd();
  }

  /** Null removes a file. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.path, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else writeFileSync(path, content);
    }
  }

  read(name) {
    return readFileSync(join(this.path, name), "utf8");
  }

  async commit(files, message = `Change ${Object.keys(files).join(", ")}`) {
    this.write(files);
    await this.git("add --all");
    await this.git("commit --quiet -m", message);
    return this.git("rev-parse HEAD");
  }

  async files(revision = "HEAD") {
    return (await this.git("ls-tree -r --name-only", revision)).split("\n");
  }

  async add(name, ...flags) {
    return (await this.mu("task add", name, "-t", `Do ${name}`, ...flags)).task;
  }

  async task(name) {
    return (await this.mu("task show", name)).task;
  }

  /** The names in a list, such as `names("task next -n 0")`. */
  async names(...args) {
    return (await this.mu(...args)).items.map(({ name }) => name);
  }

  /** Claims a task for an agent, and gives the agent's workspace. */
  async claim(name, agent = "worker") {
    return this.at((await this.mu("task claim", name, "--for", agent, "--workspace")).path);
  }

  /** Claims a task, commits these files in the workspace, and closes it. */
  async finish(name, files, agent = "worker") {
    const workspace = await this.claim(name, agent);
    await workspace.commit(files, `Do ${name}`);
    return (await this.mu("task close", name)).task;
  }
}

const words = ([first = "", ...rest]) => [...first.split(" ").filter(Boolean), ...rest.map(String)];

function succeeded(result, command) {
  if (result.exitCode === 0) return result;
  throw new Error(`${command} exited ${result.exitCode}:\n${result.stderr}${result.stdout}`);
}
