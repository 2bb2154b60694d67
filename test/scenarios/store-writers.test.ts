import { existsSync, mkdirSync, readlinkSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { markProcess } from "../../src/system/process.ts";
import { range, test } from "../support/fixtures.ts";
import { raceForClaims } from "../support/races.ts";

const LOCK = ".git/mu/locks/workstream-app";
const contents = async (repo) =>
  (await repo.mu("task notes a -n 0")).items.map(({ content }) => content);
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

test("16 processes in 4 worktrees claim one task, and one wins each round", ({ repo }) =>
  raceForClaims(repo, 2));

test("20 processes add awkward notes, and all read back byte for byte", async ({ repo }) => {
  await repo.add("a");
  const notes = range(20).map((i) => `${i} "double" 'single' \`date\` $(id) \\n\n\nlast line\n`);

  await Promise.all(notes.map((note) => repo.mu("task note a", note)));

  expect((await contents(repo)).sort()).toEqual(notes.sort());
});

test("with the lock taken away, the swap alone loses no write", async ({ repo }) => {
  await repo.add("a");
  const thief = repo.start("sh", ["-c", `while :; do rm -f ${LOCK}; sleep 0.003; done`]);

  await Promise.all(range(10).map((i) => repo.mu("task note a", `note ${i}`))).finally(() =>
    thief.child.kill(),
  );

  expect(await contents(repo)).toHaveLength(10);
});

test("writers carry on beside a wait and a gate when one is killed mid-write", async ({ repo }) => {
  await repo.add("a");
  await repo.git(
    "config mu.gate.slow.command",
    "touch ~/started; until [ -e ~/stop ]; do sleep 0.05; done",
  );
  const wait = repo.attempt("task wait a");
  const gate = repo.attempt("gate run");
  await eventually(() => expect(existsSync(join(repo.env.HOME, "started"))).toBe(true));
  // Git's own lock keeps the victim inside its write, and is then left behind as if by its git.
  repo.write({ ".git/refs/mu/ws/app.lock": "" });
  const victim = repo.start("git-mu", ["task", "note", "a", "victim"], { detached: true });
  await eventually(() => {
    utimesSync(join(repo.path, ".git/refs/mu/ws/app.lock"), new Date(), new Date());
    expect(JSON.parse(readlinkSync(join(repo.path, LOCK))).pid).toBe(victim.child.pid);
  });

  const others = Promise.all(range(6).map((i) => repo.mu("task note a", `note ${i}`)));
  process.kill(-victim.child.pid, "SIGKILL");
  await others;
  await repo.mu("task close a");
  repo.at(repo.env.HOME).write({ stop: "" });

  expect((await contents(repo)).sort()).toEqual(range(6).map((i) => `note ${i}`));
  expect([(await wait).exitCode, (await gate).exitCode]).toEqual([0, 0]);
  expect((await repo.tryGit("fsck --strict")).exitCode).toBe(0);
});

test("a lock whose holder's id now belongs to another process clears itself", async ({ repo }) => {
  mkdirSync(join(repo.path, LOCK, ".."), { recursive: true });
  symlinkSync(JSON.stringify({ ...markProcess(), started: "1" }), join(repo.path, LOCK));

  expect((await repo.add("a")).name).toBe("a");
});

test("the user's reference-transaction hook has no say in our refs", async ({ repo }) => {
  repo.write({ ".git/hooks/reference-transaction": "#!/bin/sh\nexit 1\n" });
  await repo.start("chmod", ["+x", ".git/hooks/reference-transaction"]);

  expect((await repo.add("a")).name).toBe("a");
});

test("no write is lost while git itself locks and packs the ref", async ({ repo }) => {
  await repo.add("a");
  const rival = repo.start("sh", [
    "-c",
    `until [ -e ../stop ]; do
       tip=$(git rev-parse refs/mu/ws/app)
       { printf 'start\\nupdate refs/mu/ws/app %s %s\\nprepare\\n' $tip $tip; sleep 0.03; echo commit; } |
         git update-ref --stdin
       git pack-refs --all
     done`,
  ]);

  await Promise.all(range(16).map((i) => repo.mu("task note a", `note ${i}`))).finally(() =>
    repo.write({ "../stop": "" }),
  );

  expect((await rival).stdout).toContain("commit: ok");
  expect(await contents(repo)).toHaveLength(16);
  expect((await repo.tryGit("fsck --strict")).exitCode).toBe(0);
});

test("in a repository that a group shares, a write's files are the group's", async ({ repo }) => {
  await repo.add("a");
  await repo.git("config core.sharedRepository group");

  await repo.start("sh", ["-c", "umask 077 && git mu task note a hello"]);

  expect(await contents(repo)).toEqual(["hello"]);
  expect(statSync(join(repo.path, ".git/refs/mu/ws/app")).mode & 0o060).toBe(0o060);
});
