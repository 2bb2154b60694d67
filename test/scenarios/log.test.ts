import { expect } from "vitest";
import { range } from "../support/fixtures.ts";
import { lastGroup } from "../support/recovery.ts";
import { aDayLate, test } from "../support/sharing.ts";

test("a cursor gives each event once, across merges, a wrong clock and packing", async ({
  world,
  ann,
  bob,
}) => {
  const lateBob = aDayLate(world, bob);
  const seen = [];
  let cursor = "0";
  const take = async (limit) => {
    const page = await ann.mu("log --since", cursor, "-n", limit);
    seen.push(...page.items);
    cursor = page.cursor;
    return page;
  };

  await Promise.all(range(3).map((i) => ann.mu("log", `ann ${i}`)));
  expect(await take(4)).toMatchObject({ count: 4, total: 6 });
  await Promise.all(range(12).map((i) => lateBob.mu("log", `bob ${i}`)));
  await lateBob.mu("sync");
  await ann.mu("sync");
  await take(2);
  expect(cursor).toContain(".");
  await ann.mu("db compact --yes");
  await ann.add("last");
  while ((await take(6)).count > 0);

  const all = (await ann.mu("log -n 0")).items;
  expect(seen.map(({ id }) => id).sort()).toEqual(all.map(({ id }) => id).sort());
  expect([seen[0].intent, seen.at(-1).summary]).toEqual(["workstream.init", "add last: Do last"]);
});

test("--wait blocks until a match comes, from any clone, or times out", async ({ ann, bob }) => {
  await ann.git("config mu.poll 0.2");
  const { cursor } = await ann.mu("log");
  expect(await ann.attempt("log --wait --timeout 0.1 --since", cursor)).toMatchObject({
    exitCode: 5,
    json: { items: [], cursor, timedOut: true },
  });

  const waiting = ann.mu("log --wait --intent task.close --since", cursor);
  await ann.mu("log", "not this");
  await bob.mu("task close parser");
  const woken = await waiting;
  expect(woken.items).toMatchObject([{ summary: "close parser as done" }]);

  await ann.mu("workstream teardown app --yes");
  const { items } = await ann.mu("log --wait --intent workstream -w app --since", woken.cursor);
  expect(items).toMatchObject([{ intent: "workstream.teardown" }]);
});

test("a cursor from elsewhere is refused", async ({ repo }) => {
  await repo.mu("workstream init other");
  const cursors = [
    (await repo.mu("log -w other")).cursor,
    await repo.git("rev-parse main"),
    "--all",
  ];
  for (const cursor of cursors) {
    expect((await repo.attempt("log -w app", `--since=${cursor}`)).error.error).toBe("bad_cursor");
  }
});

test("the log filters by actor and group, and follows a task past its delete", async ({ repo }) => {
  await repo.add("a");
  await repo.add("b");
  await repo.with({ MU_AGENT_NAME: "scout" }).mu("task note a", "found it");
  const group = await lastGroup(repo);
  await repo.mu("task update a --rename z");
  await repo.mu("task delete z --yes");
  const intents = async (...args) => (await repo.mu(...args)).items.map(({ intent }) => intent);

  expect(await intents("log --task app/z")).toEqual([
    "task.add",
    "task.note",
    "task.update",
    "task.delete",
  ]);
  expect(await intents("log --actor scout")).toEqual(["task.note"]);
  expect(await intents("log --group", group.slice(0, 8))).toEqual(["task.note"]);
  expect(await repo.mu("log --intent task.add -n 1")).toMatchObject({ count: 1, total: 2 });
  expect((await repo.attempt("log --task never")).exitCode).toBe(3);
});
