import {
  existsSync,
  mkdirSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { buildHistory } from "../bench/histories.mjs";
import { PROJECT, range, test } from "../support/fixtures.ts";
import { aDayLate } from "../support/sharing.ts";
import { readStored, writeStored } from "../support/stored.ts";

const indexOf = (repo, name) => join(repo.path, ".git/mu/index/app", name);
const ids = ({ items }) => items.map(({ id }) => id);

/** Each filter gives what the whole log, which no index serves, holds of it. */
async function expectFiltersToAgree(repo) {
  const { items } = await repo.mu("log -n 0");
  const { group } = items[70];
  const filters = {
    "--intent task.close": ({ intent }) => intent === "task.close",
    "--intent task --actor worker-3": ({ intent, actor }) =>
      intent.startsWith("task.") && actor === "worker-3",
    "--kind message": ({ kind }) => kind === "message",
    [`--group ${group}`]: (op) => op.group === group,
    "--group a": (op) => op.group.startsWith("a"),
    "--task t2": ({ summary }) => /\bt2\b/.test(summary),
    [`--task t2 --group ${items[10].group}`]: ({ id }) => id === items[10].id,
    [`--task t2 --group ${group}`]: () => false,
  };
  for (const [flags, keeps] of Object.entries(filters)) {
    const wanted = ids({ items: items.filter(keeps).sort((a, b) => a.at.localeCompare(b.at)) });
    const [all, few] = await Promise.all([0, 3].map((n) => repo.mu(`log ${flags} -n ${n}`)));
    expect(ids(all), flags).toEqual(wanted);
    expect([ids(few), few.total], flags).toEqual([ids(all).slice(-3), wanted.length]);
  }
}

test("filters agree with the log as it grows, merges and is packed", async ({ world }) => {
  const ann = await world.init("ann");
  await buildHistory(ann, 300);
  await expectFiltersToAgree(ann);

  await world.at(".").git("init --quiet --bare remote.git");
  const bob = await world.init("bob");
  for (const repo of [ann, bob]) await repo.mu("sync ../remote.git");
  await bob.mu("task note t2", "from bob");
  await bob.mu("log", "from bob");
  await bob.mu("sync");
  await ann.mu("task note t2", "from ann");
  await ann.mu("log", "from ann");
  rmSync(indexOf(ann, "log-tasks"));
  await expectFiltersToAgree(ann);
  const saved = statSync(indexOf(ann, "log-tasks")).ino;
  world.write({
    "more.jsonl": range(40)
      .map((i) => `{"name":"more${i}"}\n`)
      .join(""),
  });
  await ann.mu("task import ../more.jsonl");
  await ann.mu("sync");
  await ann.git("gc --quiet");

  await expectFiltersToAgree(ann);
  expect(statSync(indexOf(ann, "log-tasks")).ino).toBe(saved);
});

test("an index that is damaged, or is of another history, changes no answer", async ({ world }) => {
  const repo = await world.init("repo");
  await buildHistory(repo, 400);
  const tip = await repo.git("rev-parse refs/mu/ws/app");
  const closes = async () => (await repo.mu("log --intent task.close")).total;
  await repo.git("update-ref refs/mu/ws/app", `${tip}~200`);
  expect(await closes()).toBe(49);

  await repo.git("update-ref refs/mu/ws/app", tip);
  await expectFiltersToAgree(repo);
  truncateSync(indexOf(repo, "log-ops"), statSync(indexOf(repo, "log-ops")).size - 2000);
  utimesSync(indexOf(repo, "log-ops"), 1e9, 1e9);
  expect((await repo.mu("log --group", (await repo.mu("log")).items.at(-1).group)).total).toBe(1);

  await repo.git("update-ref refs/mu/ws/app", `${tip}~200`);
  expect(await closes()).toBe(49);
  await repo.git("update-ref refs/mu/ws/app", `${tip}~240`);
  await repo.git("gc --quiet --prune=now");
  expect(await closes()).toBe(39);
});

test("a name that was deleted twice gives the later task, from a saved index too", async ({
  world,
}) => {
  const repo = await world.init("repo");
  await buildHistory(repo, 200);
  for (const [name, title] of [
    ["v1.2", "First"],
    ["v1.2", "Second"],
    ["not-v1.2", "Other"],
  ]) {
    await repo.mu("task add", name, "-t", title);
    await repo.mu("task delete --yes", name);
  }

  for (const _ of range(2)) {
    expect((await repo.mu("log --task v1.2")).items).toMatchObject([
      { summary: "add v1.2: Second" },
      { intent: "task.delete" },
    ]);
    expect(existsSync(indexOf(repo, "log-tasks"))).toBe(true);
  }
  expect((await repo.attempt("log --task v1.")).exitCode).toBe(3);
  const [first] = (await repo.mu("log --since 0 -n 1")).items;
  expect((await repo.mu("log --group", `${first.group}\n1`)).total).toBe(0);
});

test("a cursor among the newest entries gives the same without the index", async ({ repo }) => {
  await repo.add("a");
  const { cursor } = await repo.mu("log");
  for (const name of ["b", "c", "d"]) await repo.add(name);
  await repo.mu("log", "a line");
  const read = () => repo.mu("log --intent task -n 2 --since", cursor);

  const fromIndex = await read();
  rmSync(indexOf(repo, ""), { recursive: true });

  expect(fromIndex).toMatchObject({ count: 2, total: 3 });
  expect(await read()).toEqual(fromIndex);
});

test("a cursor on one side of a merge gives the other side, from the index too", async ({
  world,
}) => {
  await world.at(".").git("init --quiet --bare remote.git");
  const [ann, bob] = [await world.init("ann"), await world.init("bob")];
  await ann.mu("workstream init app");
  for (const repo of [ann, bob]) await repo.mu("sync ../remote.git");
  await ann.mu("log", "from ann");
  await bob.mu("log", "from bob");
  const cursors = [(await ann.mu("log")).cursor, (await bob.mu("log")).cursor];
  for (const repo of [bob, ann]) await repo.mu("sync");
  await ann.mu("log");

  const pages = await Promise.all(
    cursors.map((cursor) => ann.mu("log --kind message --since", cursor)),
  );

  expect(pages.map(({ items }) => items.map(({ text }) => text))).toEqual([
    ["from bob"],
    ["from ann"],
  ]);
});

test("a page far back in the queue is the one that a walk gives", async ({ world }) => {
  await world.at(".").git("init --quiet --bare remote.git");
  const [ann, bob] = [await world.init("ann"), await world.init("bob")];
  await buildHistory(ann, 130);
  for (const repo of [ann, bob]) await repo.mu("sync ../remote.git");
  const lateBob = aDayLate(world, bob);
  for (const repo of [ann, lateBob, ann, lateBob]) await repo.mu("task note t2", "A note");
  // Ann's own ops get their rows first, but come second in the queue.
  await ann.mu("log --kind message");
  for (const repo of [lateBob, ann, lateBob]) await repo.mu("sync");
  const lines = `require(process.argv[1]).open().then(async (mu) => {
    for (let i = 0; i < 510; i++) await mu.log({ text: "A line" }) })`;
  await ann.start("node", ["-e", lines, join(PROJECT, "dist/library.cjs")]);
  const { items } = await ann.mu("log --since 0");
  let { cursor } = await ann.mu("log --since 0 -n 129");

  for (let seen = 129; seen < 136; seen++) {
    const [page, notes, rest] = await Promise.all(
      ["-n 1", "--task t2", "-n 0"].map((flags) => ann.mu(`log ${flags} --since`, cursor)),
    );
    expect(rest.items).toEqual(items.slice(seen));
    expect(page).toMatchObject({ items: [items[seen]], total: 645 - seen });
    expect(notes.items).toEqual(rest.items.filter(({ summary }) => /\bt2\b/.test(summary)));
    cursor = page.cursor;
  }

  await bob.mu("log", "Ann has not seen this");
  await ann.git("fetch --quiet ../bob refs/mu/ws/app");
  const strange = [(await bob.mu("log")).cursor, "-n", 1];
  expect((await ann.attempt("log --since", ...strange)).error.error).toBe("bad_cursor");
  // With its ops out of reach, only the index can count them.
  const lost = await ann.git("rev-parse refs/mu/ws/app~5:op");
  rmSync(join(ann.path, ".git/objects", lost.slice(0, 2), lost.slice(2)));
  expect(await ann.mu("log --since 0 -n 2")).toMatchObject({ count: 2, total: 645 });
});

test("an index that cannot be opened changes no answer", async ({ world }) => {
  const repo = await world.init("repo");
  await buildHistory(repo, 200);
  mkdirSync(indexOf(repo, ""), { recursive: true });
  symlinkSync("log-ops", indexOf(repo, "log-ops"));
  mkdirSync(indexOf(repo, "log-tasks"));
  utimesSync(indexOf(repo, "log-tasks"), 1e9, 1e9);

  await expectFiltersToAgree(repo);
});

test("a peer's false count of ops does not have the index made on every search", async ({
  world,
}) => {
  const repo = await world.init("repo");
  await buildHistory(repo, 200);
  const op = readStored(repo, "refs/mu/ws/app:op");
  await writeStored(repo, "refs/mu/ws/app", { op: { ...op, count: 999, changes: [] } });
  const search = async () => {
    await repo.mu("log", "A line");
    return [(await repo.mu("log --kind message")).total, statSync(indexOf(repo, "log-ops")).ino];
  };

  const [, saved] = await search();

  expect(await search()).toEqual([2, saved]);
});

test("a cursor near the end of a long log makes no index", async ({ world }) => {
  const repo = await world.init("repo");
  await buildHistory(repo, 5100);

  const page = await repo.mu("log -n 1 --since", await repo.git("rev-parse refs/mu/ws/app~505"));

  expect([page.total, existsSync(indexOf(repo, "log-ops"))]).toEqual([505, false]);
});
