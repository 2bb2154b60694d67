import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { joined, script } from "../support/sharing.ts";
import { gateSection, gateTarget, trailersOn } from "../support/shipping.ts";

/** In place of ssh: runs its last argument in the home, after a banner with no end of line. */
const useLocalShell = (world, repo) =>
  repo.git(
    "config mu.sshCommand",
    script(world, "ssh", 'for last; do :; done; printf Welcome; cd && exec sh -c "$last"'),
  );

test("land --host gates in the clone there, and its errors come back whole", async ({
  world,
  repo,
  remote,
}) => {
  await useLocalShell(world, repo);
  await gateTarget(repo, gateSection("test", "pwd >~/gated-in"));
  await repo.mu("sync origin");
  await joined(world, remote, "home/it's $(far)");
  await repo.git("config mu.host.box.path", "~/it's $(far)");
  await repo.add("parser");
  await repo.finish("parser", { "parser.js": "1" });

  expect((await repo.mu("land --host box")).landed).toEqual(["parser"]);

  expect(await trailersOn(remote)).toEqual(["parser"]);
  expect(world.read("home/gated-in")).toContain("far");
  expect((await repo.task("parser")).landed).not.toBeNull();
  const { error } = await repo.attempt("land missing --host box");
  expect(error).toMatchObject({ error: "task_not_found", exitCode: 3 });
  expect((await repo.start("sh", ["-c", error.nextSteps[0].command])).exitCode).toBe(0);
});

test("a host that ssh could misread is refused, and so is a plan that is not shared", async ({
  world,
  repo,
}) => {
  await useLocalShell(world, repo);
  const hosts = ["-oProxyCommand=x:app", "a;b:app", "ssh://box/app", "box", "box:app"];

  const tries = await Promise.all(hosts.map((host) => repo.attempt("land", `--host=${host}`)));

  expect(tries.map(({ error }) => error.error)).toEqual([
    ...["bad_host", "bad_host", "bad_host"],
    ...["no_host_path", "no_remote"],
  ]);
});
