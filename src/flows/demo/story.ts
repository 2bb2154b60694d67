import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { step } from "../../model/command.ts";
import { conflictError } from "../../model/errors.ts";
import { listDirectory } from "../../system/files.ts";
import type { Context } from "../context.ts";
import { CREW, GATE, PROJECT, TASKS } from "./sample.ts";
import { Stage } from "./stage.ts";

const LIST_WORKSPACES = ["mu", "workspace", "list", "--json"];

/** The main job from end to end, on a sample project, with scripted workers. */
export async function playDemo(context: Context, directory: string | undefined) {
  const root = emptyFolder(context, directory);
  const [path, remote, clone] = ["textstats", "remote.git", "colleague"].map((name) =>
    join(root, name),
  ) as [string, string, string];
  const stage = new Stage(context);
  const mu = (...args: string[]) => stage.show(path, ["mu", ...args]);

  stage.scene("A small project with a test suite and a remote gets a gate");
  await stage.quietly(root, ["init", "--bare", "--initial-branch=main", remote]);
  await stage.quietly(root, ["init", "--initial-branch=main", path]);
  await stage.commit(path, "Split a text into words", PROJECT);
  await stage.quietly(path, ["remote", "add", "origin", remote]);
  await stage.quietly(path, ["push", "--set-upstream", "origin", "main"]);
  await mu("init", "--gate", GATE, "--remote", "origin");
  await stage.commit(path, "Gate the target");
  await mu("push");

  stage.scene("The plan is a graph of tasks, kept in git refs");
  await mu("workstream", "init", "stats");
  for (const { name, title, blockedBy } of TASKS) {
    await mu("task", "add", name, "-t", title, ...blockedBy.flatMap((blocker) => ["-b", blocker]));
  }

  stage.scene(
    "Two scripted workers drain it. One commits a bug: the gate sends it back to be mended",
  );
  stage.install(join(root, "crew"), CREW);
  await mu("run", "--workers", "2", "--exec", "scripted-worker");
  await stage.quietly(path, ["pull", "--ff-only"]);
  for (const { agent } of JSON.parse((await stage.quietly(path, LIST_WORKSPACES)).output).items) {
    await stage.quietly(path, ["mu", "workspace", "free", agent]);
  }

  stage.scene("A commit that has not passed the gate cannot be pushed");
  await stage.quietly(path, ["switch", "--create", "untested"]);
  await stage.commit(path, "Skip the tests", {
    "src/words.js": "export const words = () => [];\n",
  });
  await stage.show(path, ["push", "origin", "untested:main"], { fails: true });
  await stage.quietly(path, ["switch", "main"]);

  stage.scene("A second clone sees the plan and the code");
  await stage.quietly(root, ["clone", remote, clone]);
  await stage.show(clone, ["mu", "init", "--remote", "origin"]);
  await stage.show(clone, ["mu", "task", "list"]);
  await stage.show(clone, ["log", "--oneline"]);

  return { path, remote, clone, scenes: stage.scenes };
}

function emptyFolder({ session }: Context, directory: string | undefined): string {
  const root = directory
    ? resolve(session.cwd, directory)
    : mkdtempSync(join(tmpdir(), "git-mu-demo-"));
  if (listDirectory(root).length > 0) {
    throw conflictError(
      "not_empty",
      `${root} is not empty.`,
      step("use a new temporary folder", "demo"),
    );
  }
  mkdirSync(root, { recursive: true });
  return realpathSync(root);
}
