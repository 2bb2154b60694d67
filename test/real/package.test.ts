import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { COMMAND_NAMES } from "../../src/cli/commands.ts";
import { needs, PROJECT, test } from "../support/fixtures.ts";
import { Repo } from "../support/repo.mjs";

const SLOW = { timeout: 600_000 };

/** npm, with the machine's own settings. */
async function npm(folder, ...args) {
  const { exitCode, stdout, stderr } = await new Repo(folder, process.env).start("npm", args);
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

async function pack(world) {
  await npm(PROJECT, "exec", "--", "node", "bin/build-types.mjs");
  const flags = ["--ignore-scripts", "--json", "--pack-destination", world.path];
  return join(world.path, JSON.parse(await npm(PROJECT, "pack", ...flags))[0].filename);
}

const PROGRAM = `
import { EXIT, MuError, open, ResultError, type State, type Task } from "git-mu";

export async function main() {
  const mu = await open({ env: { MU_AGENT_NAME: "robot" } });
  const { task } = await mu.task.add({ title: "From a program", files: ["src/**"] });
  const claimed: Task = (await mu.task.claim({ name: task.name })).task;
  const timedOut = await mu.task.wait({ timeout: "1ms" }).catch((error: unknown) => error);
  await mu.task.close({ name: task.name, as: "done" });
  const missing = await mu.task.show({ name: "ghost" }).catch((error: unknown) => error);
  let state: State | undefined;
  for await (state of mu.watch()) break;
  console.log(
    claimed.owner,
    timedOut instanceof ResultError && timedOut.exitCode === EXIT.timeout,
    missing instanceof MuError && missing.code,
    state?.counts.inProgress,
  );

  return async function mistakes() {
    // @ts-expect-error: the title is required
    await mu.task.add({ name: "a" });
    // @ts-expect-error: no such input
    await mu.task.list({ colour: "red" });
    // @ts-expect-error: not one of the choices
    await mu.task.close({ name: "a", as: "finished" });
    // @ts-expect-error: no such verb
    await mu.attempt("task fly");
    // @ts-expect-error: a name is no number
    const name: number = (await mu.agent.list()).items[0].name;
    // @ts-expect-error: a task may have no owner
    const owner: string = claimed.owner;
  };
}
main();
`;

const compilerOptions = {
  strict: true,
  exactOptionalPropertyTypes: true,
  module: "nodenext",
  target: "es2022",
  skipLibCheck: false,
  types: [],
};

test(
  "a TypeScript project compiles and runs against the packed library",
  SLOW,
  async ({ world, repo }) => {
    const project = world.at("project");
    project.write({
      "package.json": "{}",
      "tsconfig.json": JSON.stringify({ compilerOptions, files: ["imports.mts", "requires.cts"] }),
      "imports.mts": PROGRAM,
      "requires.cts": PROGRAM,
      "both.mjs": `import { createRequire } from "node:module";
      import { MuError } from "git-mu";
      console.log(MuError === createRequire(import.meta.url)("git-mu").MuError);`,
    });
    const compilers = ["oldest@npm:typescript@5.0", "latest@npm:typescript@5"];
    await npm(project.path, "install", "--no-bin-links", await pack(world), ...compilers);
    // Whatever git-mu depends on is gone, so neither its types nor its code can be needed.
    const others = ["-mindepth", "1", "-maxdepth", "1"].concat(
      ["git-mu", "oldest", "latest"].flatMap((name) => ["!", "-name", name]),
    );
    await project.start("find", ["node_modules", ...others, "-exec", "rm", "-r", "{}", "+"]);

    for (const tsc of [
      join(PROJECT, "node_modules/.bin/tsc"),
      "node_modules/oldest/bin/tsc",
      "node_modules/latest/bin/tsc",
    ]) {
      expect(await project.start("node", [tsc]), tsc).toMatchObject({ stdout: "", exitCode: 0 });
    }
    for (const program of ["imports.mjs", "requires.cjs"]) {
      expect(await repo.start("node", [join(project.path, program)])).toMatchObject({
        exitCode: 0,
        stdout: "robot true task_not_found 0\n",
      });
    }
    expect((await project.start("node", ["both.mjs"])).stdout).toBe("true\n");
  },
);

test(
  "once installed, git mu --help shows the man page, with every verb",
  SLOW,
  async ({ world, task, skip }) => {
    needs({ task, skip }, spawnSync("mandb", ["--version"]).status === 0, "man-db");
    const prefix = join(world.path, "prefix");
    await npm(world.path, "install", "-g", "--prefix", prefix, await pack(world));
    const outside = world.env.PATH.split(":").filter((folder) => !folder.startsWith(PROJECT));
    const user = world.with({ PATH: [join(prefix, "bin"), ...outside].join(":"), MANWIDTH: "100" });

    const { stdout } = await user.run("--help");

    for (const name of COMMAND_NAMES)
      expect(stdout).toMatch(new RegExp(`^ {3}git mu ${name}\\b`, "m"));
    expect(stdout).toContain('$ git mu task close parser --evidence "npm test passes"');
    expect(await user.start("man", ["--warnings=w", "git-mu"])).toMatchObject({
      stdout,
      stderr: "",
    });
    expect((await user.run("completion zsh")).stdout).toMatch(/^#compdef git-mu/);
  },
);
