import { randomBytes } from "node:crypto";
import { chmodSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { buildHistory } from "../bench/histories.mjs";
import { range } from "../support/fixtures.ts";
import { expectSound, follow, planOf } from "../support/recovery.ts";
import { test } from "../support/sharing.ts";
import { onSmallDisk } from "../support/small-disk.ts";

const notes = async (repo) =>
  (await repo.mu("task notes a -n 0")).items.map((note) => note.content);

test("a full disk refuses a write by name, at any stage, and loses nothing", async ({
  repo,
  skip,
  task,
}) => {
  await repo.add("a");
  await onSmallDisk({ skip, task }, repo, async (small) => {
    const written = [];
    // Each round leaves one more page free, so the write gets one file further.
    for (let pages = 0; written.length === 0; pages++) {
      await small.start("sh", ["-c", `cat /dev/zero >filler; truncate -s -${pages * 4096} filler`]);
      const { exitCode, error } = await small.attempt("task note a", `with ${pages} pages`);
      if (exitCode === 0) written.push(`with ${pages} pages`);
      else expect(error.message).toMatch(/no space/i);
      expect(pages === 0 && exitCode === 0).toBe(false);
    }
    await small.start("sh", ["-c", "cat /dev/zero >>filler"]);
    for (const verb of ["db backup saved", "db compact --yes"]) {
      expect((await small.attempt(verb)).error.message).toMatch(/no space/i);
    }
    expect(await notes(small)).toEqual(written);

    await small.start("rm", ["filler"]);
    await small.mu("task note a", "with room");
    expect(await notes(small)).toEqual([...written, "with room"]);
    expect(await small.git("status --short")).toBe("");
    await expectSound(small);
  });
});

test("a read-only repository is read without an index, and refuses a write", async ({
  repo,
  skip,
  task,
}) => {
  await repo.add("a", "--note", "kept");
  await onSmallDisk({ skip, task }, repo, async (small) => {
    await small.start("rm", ["-r", ".git/mu/index"]);
    const remounted = await small.start("mount", ["-o", "remount,bind,ro", small.path]);
    expect(remounted).toMatchObject({ exitCode: 0 });

    expect(await notes(small)).toEqual(["kept"]);
    expect((await small.mu("log --since 0")).count).toBe(2);
    expect((await small.attempt("task note a lost")).error).toMatchObject({
      error: "not_writable",
      message: expect.stringContaining("read-only"),
    });
    await small.mu("db backup ../saved.bundle");
    await expectSound(small);
  });
});

test("a file-size limit fails a large write, and the next one works", async ({ repo }) => {
  await repo.add("a");
  const input = randomBytes(100_000).toString("hex");
  const limited = await repo.start("sh", ["-c", "ulimit -f 16; git-mu task note a -"], { input });
  expect(limited).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("file too large") });
  await repo.mu("task note a small");
  expect(await notes(repo)).toEqual(["small"]);
  await expectSound(repo);
});

async function corrupt(repo, revision) {
  const oid = await repo.git("rev-parse", revision);
  const path = join(repo.path, ".git/objects", oid.slice(0, 2), oid.slice(2));
  chmodSync(path, 0o644);
  writeFileSync(path, readFileSync(path).subarray(0, 20));
}

test("a corrupt object is named, and the log or a backup makes it good", async ({ repo }) => {
  await repo.add("a", "--note", "kept");
  await repo.mu("db backup ../saved.bundle");
  const plan = await planOf(repo);
  const ref = "refs/mu/ws/app";
  const drift = async () => (await repo.attempt("doctor --deep")).json.items.at(-1);

  await corrupt(
    repo,
    `${ref}:${(await repo.files(ref)).find((path) => path.startsWith("tasks/"))}`,
  );
  await repo.start("rm", ["-r", ".git/mu/index"]);
  expect(await repo.attempt("task list")).toMatchObject({
    exitCode: 1,
    error: { message: expect.stringContaining("corrupt") },
  });
  await follow(repo, (await drift()).nextSteps[0]);
  expect(await planOf(repo)).toBe(plan);

  await corrupt(repo, `${ref}~2:op`);
  expect(await drift()).toMatchObject({
    level: "drift",
    message: expect.stringContaining("The log"),
  });
  expect((await repo.attempt("rebuild")).exitCode).toBe(5);
  await repo.mu("db restore ../saved.bundle");
  await expectSound(repo);
});

test("a backup repairs a log's newest commit, or says that it is too old to", async ({ repo }) => {
  await repo.add("a");
  await repo.mu("db backup ../saved.bundle");
  const plan = await planOf(repo);
  await corrupt(repo, "refs/mu/ws/app");
  await repo.start("rm", ["-r", ".git/mu/index"]);
  expect((await repo.run("doctor --deep")).stdout).not.toMatch(/mu rebuild|--repair/);
  expect((await repo.run("db restore ../saved.bundle")).stdout).toContain("Repaired 1 corrupt");

  await repo.add("b");
  await corrupt(repo, "refs/mu/ws/app");
  await follow(repo, (await repo.attempt("db restore ../saved.bundle")).error.nextSteps[0]);
  expect(await planOf(repo)).toBe(plan);
});

test("a corrupt op in a shared log is fetched again", async ({ ann }) => {
  await corrupt(ann, "refs/mu/ws/app~1:op");
  await follow(ann, (await ann.attempt("doctor --deep")).json.items.at(-1).nextSteps[0]);
  await expectSound(ann);
});

test("git gc and compact beside writers lose nothing", async ({ repo }) => {
  await repo.add("a");
  let isWriting = true;
  const packing = (async () => {
    do {
      await repo.git("gc --quiet");
      await repo.mu("db compact --yes");
    } while (isWriting);
  })();
  const writers = range(3).map(async (writer) => {
    for (const i of range(6)) await repo.mu("task note a", `${writer}.${i}`);
  });
  await Promise.all(writers).finally(() => {
    isWriting = false;
  });
  await packing;

  expect(new Set(await notes(repo)).size).toBe(18);
  await expectSound(repo);
});

test("a dead git's lock on the packed refs clears itself", async ({ repo }) => {
  await repo.mu("workstream teardown app --yes");
  await repo.git("pack-refs --all");
  for (const name of [".git/packed-refs.lock", ".git/packed-refs.new"]) {
    repo.write({ [name]: "" });
    utimesSync(join(repo.path, name), 1, 1);
  }
  await repo.mu("db forget app --yes");
  expect(await repo.git("for-each-ref refs/mu")).toBe("");
});

test("loose objects get packed unasked", async ({ world }) => {
  const repo = await world.init();
  await buildHistory(repo, 99);
  await repo.git("config maintenance.auto true");
  // Git judges by one folder of 256, so its threshold cannot be lowered for a few loose objects.
  await repo.git("repack -q");
  await repo.git("config gc.autoPackLimit 1");
  await repo.add("hundredth");

  const settled = async () => {
    expect(await repo.git("count-objects -v")).toMatch(/^count: 0\n.*^packs: 1$/ms);
  };
  await vi.waitFor(settled, { timeout: 60_000, interval: 100 });
});
