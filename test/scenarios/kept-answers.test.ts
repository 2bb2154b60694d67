import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { findRepository } from "../../src/git/repository.ts";
import { Store } from "../../src/store/store.ts";
import { range, test } from "../support/fixtures.ts";
import { joined } from "../support/sharing.ts";

const INDEX = ".git/mu/index";
const indexFiles = (repo) => readdirSync(join(repo.path, INDEX, "app"));

async function importing(repo, tasks) {
  repo.write({ "../tasks.json": JSON.stringify(tasks) });
  await repo.mu("task import ../tasks.json");
}

/** What these verbs give, which must be the same without the index. */
async function expectSameAfresh(repo, ...verbs) {
  const look = async () => {
    const seen = [];
    for (const verb of verbs) seen.push(await repo.mu(verb));
    return seen;
  };
  const before = await look();
  rmSync(join(repo.path, INDEX), { recursive: true });
  expect(await look()).toEqual(before);
}

test("the best task of a wide tie is kept until a write changes it", async ({
  world,
  repo: quick,
}) => {
  // Only a slow answer is kept, so each look at this clock takes a second.
  world.write({ "slow.cjs": "let seconds = 0; process.uptime = () => seconds++;" });
  const repo = quick.with({ NODE_OPTIONS: `--require ${world.path}/slow.cjs` });
  const parts = range(500).map((i) => ({ name: `t${i}` }));
  await importing(repo, [...parts, { name: "all", blockedBy: parts.map(({ name }) => name) }]);

  expect(await repo.names("task next")).toEqual(["t0"]);
  expect(indexFiles(repo)).toContain("best-1");
  expect(await repo.names("task next -n 2")).toEqual(["t0", "t1"]);
  await repo.add("after", "-b", "t77");
  expect(await repo.names("task next")).toEqual(["t77"]);
  const path = join(repo.path, INDEX, "app/best-1");
  writeFileSync(path, repo.read(`${INDEX}/app/best-1`).replace(/\["\w+"\]/, "[]"));
  expect(await repo.names("task next")).toEqual(["t77"]);
});

test("an umbrella that grows, shrinks and is worked on reads the same afresh", async ({ repo }) => {
  const parts = range(600).map((i) => ({ name: `t${i}` }));
  await importing(repo, [...parts, { name: "all", blockedBy: parts.map(({ name }) => name) }]);
  await repo.add("late", "--blocks", "all");
  await repo.mu("task close t3");
  await repo.mu("task unblock all --by t5");
  await repo.add("later", "--blocks", "all");
  await repo.mu("task delete t7 --yes");
  await repo.mu("task close t8");

  const { task, blockers } = await repo.mu("task show all");
  const expected = [...parts.map(({ name }) => name), "late", "later"];
  expect(task.blockedBy).toEqual(expected.filter((name) => !["t5", "t7"].includes(name)));
  expect(blockers.map(({ name }) => name)).toEqual(task.blockedBy);
  expect((await repo.run("task show all")).stdout).toMatch(/blocked by .* and 592 more\n/);
  expect((await repo.mu("state")).blocked[0]).toMatchObject({ blockerCount: 600 });
  await expectSameAfresh(repo, "task list -n 0", "task next -n 5", "state", "task show t9");
});

test("a verdict is kept only while the commit, the target and the records stand", async ({
  repo,
}) => {
  const verify = async (...args) => (await repo.attempt("verify", ...args)).exitCode;
  const gate = (name) => `[mu "gate.${name}"]\ncommand = test ! -e ~/broken\n`;
  await repo.commit({ ".muconfig": gate("test") });
  await repo.mu("init");

  expect([await verify(), await verify()]).toEqual([8, 8]);
  await repo.mu("gate run");
  expect([await verify(), await verify()]).toEqual([0, 0]);
  expect(repo.read(`${INDEX}/last.verdict`)).toContain('"verified":true');

  await repo.git("config mu.gate.extra.command true");
  expect(await verify()).toBe(8);
  await repo.git("config --remove-section mu.gate.extra");
  await repo.git("config mu.allowedSigners .muconfig");
  expect(await verify()).toBe(8);
  await repo.git("config --unset mu.allowedSigners");
  expect(await verify()).toBe(0);

  const passed = await repo.git("rev-parse HEAD");
  await repo.git("switch --quiet --detach");
  await repo.git("commit --quiet --allow-empty -m Stray");
  const stray = await repo.git("rev-parse HEAD");
  expect([await verify(), await verify(stray)]).toEqual([0, 0]);
  await repo.git("switch --quiet main");
  await repo.git("reflog expire --expire=now --all");
  await repo.git("prune");
  expect(await verify(stray)).toBe(3);

  await repo.commit({ ".muconfig": gate("test") + gate("lint") });
  expect(await verify("--base", passed)).toBe(8);
  await repo.git("switch --quiet --detach", passed);
  expect([await verify("--base", passed), await verify()]).toEqual([0, 8]);
});

test("remotes and gates in git config are seen at once, and never copied", async ({ repo }) => {
  const settled = async (verb) => {
    await delay(30);
    await repo.add(`t${Date.now()}`);
    return repo.attempt(verb);
  };
  await repo.git("remote add hub https://user:s3cret@example.invalid/repo.git");
  expect(JSON.stringify((await settled("sync")).error)).toContain("sync hub");
  await repo.git("config mu.gate.deploy.command", "TOKEN=s3cret true");
  await repo.git("config mu.target main");
  await repo.git("config branch.main.remote https://example.invalid/repo.git?token=s3cret");

  expect((await settled("verify")).json.gates).toMatchObject([{ name: "deploy" }]);
  expect(repo.read(`${INDEX}/.git.settings`)).toContain("mu.gate.deploy.command");
  expect((await repo.start("grep", ["-r", "s3cret", ".git/mu"])).stdout).toBe("");
});

test("merges and pulls give the same whatever the index holds", async ({ world, repo, remote }) => {
  await importing(
    repo,
    range(300).map((i) => ({ name: `t${i}`, notes: [{ content: `n${i}` }] })),
  );
  await repo.mu("sync origin");
  const other = await joined(world, remote, "other");
  const everything = ["task list -n 0", "task notes t1", "log", "state"];

  for (const [round, lose] of [[], ["shared"], ["head"]].entries()) {
    await repo.mu("task note t1", `ours ${round}`);
    await repo.mu(`task update t${round + 10} -t Changed`);
    await other.mu("task note t1", `theirs ${round}`);
    await other.mu(`task delete t${round + 20} --yes`);
    await other.mu("sync");
    for (const name of lose) rmSync(join(repo.path, INDEX, "app", name));
    expect(await repo.mu("sync")).toMatchObject({ conflicts: [], pushed: 3 });
  }
  expect((await repo.mu("task notes t1")).total).toBe(7);
  await other.mu("sync");
  await expectSameAfresh(other, ...everything);

  await other.mu("task note t1 last");
  await other.mu("sync");
  await repo.mu("log");
  await repo.mu("sync");
  expect(JSON.parse(repo.read(`${INDEX}/app/head`)).recent[0].summary).toBe("note t1: last");
  await expectSameAfresh(repo, ...everything);
});

test("damage to the snapshot that a newer one leans on changes nothing", async ({ repo }) => {
  const tasks = (from, count) => range(count).map((i) => ({ name: `t${from + i}` }));
  await importing(repo, tasks(0, 400));
  const [older] = indexFiles(repo).filter((name) => name.startsWith("snapshot"));
  await importing(repo, tasks(400, 70));
  const expected = await repo.mu("task list -n 0");
  expect(indexFiles(repo).filter((name) => name.startsWith("snapshot"))).toHaveLength(2);

  const path = `${INDEX}/app/${older}`;
  repo.write({ [path]: Buffer.alloc(statSync(join(repo.path, path)).size) });

  expect(await repo.mu("task list -n 0")).toEqual(expected);
});

test("a reader that is kept opens a snapshot once, however often others write", async ({
  repo,
}) => {
  await importing(
    repo,
    range(100).map((i) => ({ name: `t${i}` })),
  );
  const store = new Store(await findRepository(repo.path, repo.env));
  const { base } = (await store.read("app")).state;

  await repo.add("later");

  const { state } = await store.read("app");
  expect([state.base === base, state.idOf("later")]).toEqual([true, expect.any(String)]);
});
