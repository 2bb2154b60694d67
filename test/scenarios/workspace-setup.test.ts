import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { range, test } from "../support/fixtures.ts";

test("8 workspaces made at once are 8 worktrees with their own slots, and no branch", async ({
  repo,
}) => {
  const made = await Promise.all(range(8).map((i) => repo.mu(`workspace create w${i}`)));

  expect((await repo.git("worktree list")).split("\n")).toHaveLength(9);
  expect(await repo.git("branch --format=%(refname)")).toBe("refs/heads/main");
  expect(made.map(({ slot }) => slot).sort()).toEqual(range(8));
  expect(made.map(({ path }) => repo.at(path).read("README.md"))).toEqual(
    Array(8).fill("A project\n"),
  );
  expect(await repo.mu("workspace create w0")).toMatchObject({
    created: false,
    path: made[0].path,
  });
});

test("workers and gates get an ignored .env, an install and ports of their own", async ({
  repo,
}) => {
  await repo.commit({
    ".gitignore": ".env\ndeps/\n",
    ".muconfig": `[mu "workspace"]
      setup = mkdir -p deps && echo $MU_PORT > deps/port
      copy = .env
      [mu "gate.test"]
      command = grep -q SECRET .env && cp deps/port ~/gate-port`,
  });
  repo.write({ ".env": "SECRET=1" });

  const workspaces = [await repo.mu("workspace create w1"), await repo.mu("workspace create w2")];
  await repo.mu("gate run");

  const ports = workspaces.map(({ path }) => Number(repo.at(path).read("deps/port")));
  expect(ports).toEqual(workspaces.map(({ port }) => port));
  expect(new Set([...ports, Number(repo.at(repo.env.HOME).read("gate-port"))]).size).toBe(3);
  expect(repo.at(workspaces[0].path).read(".env")).toBe("SECRET=1");
});

test("copy takes nothing from outside the checkout, and nothing that could be committed", async ({
  world,
  repo,
}) => {
  await repo.commit({
    ".gitignore": "key\n",
    ".muconfig": '[mu "workspace"]\ncopy = link/key, token\n',
  });
  world.write({ "private/key": "secret" });
  symlinkSync(join(world.path, "private"), join(repo.path, "link"));
  repo.write({ token: "secret" });

  const { json, stderr } = await repo.attempt("workspace create w1");

  expect(stderr).toMatch(/link\/key was not copied.*\n.*token was not copied/);
  expect(["link/key", "token"].filter((path) => existsSync(join(json.path, path)))).toEqual([]);
  await repo.git("config mu.workspace.copy ../private/key");
  expect((await repo.attempt("workspace create w2")).error.message).toContain(
    "inside the checkout",
  );
});

test("a failed setup shows its output, gives the claim back, and is run again", async ({
  repo,
}) => {
  await repo.add("a");
  await repo.git("config mu.workspace.setup", "echo no network; exit 3");

  expect((await repo.attempt("task claim a --for w1 --workspace")).error.message).toMatch(
    /exited 3.*\nno network/,
  );
  expect((await repo.task("a")).owner).toBe(null);
  await repo.git("config mu.workspace.setup", "touch ~/set-up");
  await repo.claim("a", "w1");
  expect(existsSync(join(repo.env.HOME, "set-up"))).toBe(true);
});
