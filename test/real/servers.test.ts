import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { needs, range, test } from "../support/fixtures.ts";
import { drain, raceClones, shareTasks } from "../support/fleet-races.ts";
import { SSHD, startGitea, startSshd } from "../support/servers.ts";
import { joined } from "../support/sharing.ts";

const SLOW = { timeout: 900_000 };

/** Races, a merge, and a task that is finished in one clone and landed from another. */
async function workTogether(world, repo, url) {
  await repo.git("remote add origin", url);
  await repo.git("push --quiet --set-upstream origin main");
  await shareTasks(repo, 6);
  const clones = await Promise.all(range(4).map((i) => joined(world, url, `clone-${i}`)));
  const [ann, bob] = clones;

  await drain(clones, 6);
  await ann.mu("workstream init race");
  for (const round of range(2)) await ann.add(`race/t${round}`);
  await ann.mu("sync");
  await raceClones(
    clones.map((clone) => clone.with({ MU_WORKSTREAM: "race" })),
    2,
  );

  for (const clone of [ann, bob]) await clone.add("app/parser");
  await ann.finish("app/parser", { "parser.js": "1" });
  await bob.git("config mu.gate.test.command true");
  expect((await bob.mu("land -w app")).landed).toEqual(["parser"]);

  await repo.mu("sync");
  expect((await repo.task("app/parser")).landed).not.toBeNull();
  expect((await repo.mu("conflicts")).total).toBe(1);
  expect((await repo.git("ls-remote origin refs/mu/*")).match(/refs\S+/g)).toEqual([
    "refs/mu/gates/v1",
    "refs/mu/ws/app",
    "refs/mu/ws/race",
  ]);
}

async function expectOutage(repo, server) {
  await server.stop();
  await repo.add("app/late");
  expect((await repo.attempt("task claim app/late")).error.error).toBe("remote_unreachable");
  expect((await repo.task("app/late")).owner).toBeNull();
}

test("Gitea over HTTP, through a credential helper", SLOW, async ({ world, repo, task, skip }) => {
  const program = process.env.MU_TEST_GITEA;
  needs({ task, skip }, program, "Gitea; set MU_TEST_GITEA to the program");
  const server = await startGitea(program);
  const { url, username, password } = server;
  const helper = `!printf 'username=${username}\\npassword=${password}\\n' #`;
  await world.git("config --global credential.helper", helper);

  await workTogether(world, repo, url);

  const stranger = (await world.init("stranger")).with({ GIT_CONFIG_GLOBAL: "/dev/null" });
  expect((await stranger.attempt("sync", url)).exitCode).toBe(9);
  const once = await stranger.run("sync", url.replace("//", `//${username}:${password}@`));
  expect(once.exitCode).toBe(0);
  expect(once.stdout + once.stderr).not.toContain(password);
  expect((await stranger.start("grep", ["-r", password, ".git"])).exitCode).toBe(1);
  await expectOutage(repo, server);
});

test("OpenSSH, through GIT_SSH_COMMAND", SLOW, async ({ world, repo, task, skip }) => {
  needs({ task, skip }, existsSync(SSHD), "OpenSSH's server");
  const server = await startSshd(world);
  world.env.GIT_SSH_COMMAND = server.ssh();

  await workTogether(world, repo, server.url);

  // An agent's tool call has a terminal somewhere, and nobody at it to type a passphrase.
  const locked = join(world.path, "locked-key");
  copyFileSync(join(world.path, "key"), locked);
  await world.start("ssh-keygen", ["-p", "-P", "", "-N", "a passphrase", "-f", locked]);
  const asked = await repo
    .with({ GIT_SSH_COMMAND: server.ssh("locked-key"), SHELL: "/bin/sh" })
    .start("script", ["-qec", "git mu sync </dev/null", "/dev/null"]);
  expect(asked).toMatchObject({
    exitCode: 9,
    stdout: expect.stringContaining("Permission denied"),
  });
  expect(asked.stdout).not.toContain("passphrase");
  await expectOutage(repo, server);
});
