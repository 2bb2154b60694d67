import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { range } from "../support/fixtures.ts";
import { expectSound, follow, importTasks, planOf } from "../support/recovery.ts";
import { refsOf, test, tipOf } from "../support/sharing.ts";
import { readStored, writeStored } from "../support/stored.ts";

const has = async (repo, oid) => (await repo.tryGit("cat-file -e", oid)).exitCode === 0;

/** A commit that nothing reaches, and one that only a long-expired reflog entry does. */
async function usersLeftovers(repo) {
  const dangling = await repo.git("commit-tree -m Dangling main^{tree}");
  utimesSync(join(repo.path, ".git/objects", dangling.slice(0, 2), dangling.slice(2)), 1, 1);
  const old = repo.with({ GIT_COMMITTER_DATE: "2001-01-01T00:00:00Z" });
  const dropped = await old.commit({ "old.js": "" });
  await old.git("reset --quiet --hard HEAD~");
  const reflog = await repo.git("reflog");
  return async () => {
    const now = [await has(repo, dangling), await has(repo, dropped), await repo.git("reflog")];
    expect(now).toEqual([true, true, reflog]);
  };
}

test("a backup restores into an empty repository, and merges without rewinding", async ({
  world,
  repo,
}) => {
  await importTasks(repo, [{ name: "a", notes: ["why"] }, { name: "b" }]);
  const head = await repo.git("commit-tree -p main -m Work main^{tree}");
  await repo.mu("task close b --commits", head);
  await repo.mu("db backup ../first.bundle");
  await repo.git("bundle verify ../first.bundle");
  expect((await repo.attempt("db backup ../first.bundle")).exitCode).toBe(4);

  await world.git("init --quiet copy");
  const copy = world.at("copy");
  await copy.mu("db restore ../first.bundle");
  expect([await planOf(copy), await has(copy, head)]).toEqual([await planOf(repo), true]);

  await copy.mu("task update a -t Theirs");
  await copy.add("c");
  await copy.mu("db backup ../second.bundle");
  await repo.mu("task update a -t Ours");
  const merged = await repo.mu("db restore ../second.bundle");
  expect(merged.workstreams).toEqual([{ name: "app", ops: 2, conflicts: 1 }]);
  const tip = await tipOf(repo);
  await repo.mu("db restore ../second.bundle");
  await repo.mu("db restore ../first.bundle");
  expect(await tipOf(repo)).toBe(tip);
  expect((await repo.mu("task list --status open")).items).toMatchObject([
    { title: "Ours" },
    { name: "c" },
  ]);
  await expectSound(repo);
});

test("a file that is no whole backup is refused, and moves no ref", async ({ world, repo }) => {
  const { path } = await repo.mu("db backup ../whole.bundle");
  const other = await world.init("other");
  await other.git("bundle create --quiet ../code.bundle main");
  world.write({ "cut.bundle": readFileSync(path).subarray(0, -40), "text.bundle": "hello\n" });
  for (const name of ["cut", "text", "code"]) {
    const { exitCode, error } = await other.attempt("db restore", `../${name}.bundle`);
    expect([name, exitCode, error?.error]).toEqual([name, 2, "bad_backup"]);
  }
  expect(await refsOf(other)).toEqual([]);
});

test("compact packs, changes nothing visible, and spares the user's objects", async ({ repo }) => {
  await repo.add("a");
  const head = await repo.git("commit-tree -p main -m Work main^{tree}");
  await repo.mu("task close a --commits", head);
  await repo.mu("task delete a --yes");
  const expectSpared = await usersLeftovers(repo);
  const look = async () => [await repo.mu("log"), await repo.git("for-each-ref")];
  const before = await look();

  expect(await repo.mu("db compact")).toMatchObject({ ops: 4, compacted: false });
  expect(await repo.git("count-objects")).toMatch(/^\d\d+ /);
  const { bytes, bytesAfter, backup } = await repo.mu("db compact --yes");

  // Some versions of git leave the dangling commit loose.
  expect(await repo.git("count-objects")).toMatch(/^[01] /);
  expect([bytesAfter < bytes, existsSync(backup), await look()]).toEqual([true, true, before]);
  await expectSpared();
});

test("forget drops one history and nothing else, and its backup brings it back", async ({
  repo,
}) => {
  await repo.mu("workstream init old");
  await importTasks(
    repo,
    range(100).map((i) => ({ name: `t${i}` })),
    "old",
  );
  expect((await repo.attempt("db forget old --yes")).error.error).toBe("not_torn_down");
  const { group } = await repo.mu("workstream teardown old --yes");
  const tip = await tipOf(repo, "old");
  await repo.git("gc --quiet");
  await repo.git("multi-pack-index write");
  const expectSpared = await usersLeftovers(repo);

  const preview = await repo.mu("db forget old");
  expect(preview.workstreams).toEqual([{ name: "old", ops: 3, bytes: expect.any(Number) }]);
  const { backup, freedBytes } = await repo.mu("db forget old --yes");

  expect([await refsOf(repo), await has(repo, tip)]).toEqual([["refs/mu/ws/app"], false]);
  expect(freedBytes).toBeGreaterThan(0);
  await expectSpared();
  await expectSound(repo);
  await repo.mu("db restore", backup);
  await repo.mu("undo --yes", group);
  expect((await repo.mu("task list -w old")).total).toBe(100);
});

test("a shared workstream is forgotten once published, and stays so", async ({ ann }) => {
  await ann.git("config mu.offline true");
  await ann.mu("workstream teardown app --yes");
  await ann.git("config --unset mu.offline");
  const { error } = await ann.attempt("db forget app --yes");
  expect(error?.error).toBe("unpublished");
  await follow(ann, error.nextSteps[0]);
  await ann.mu("db forget app --yes");
  await ann.mu("sync");
  expect(await refsOf(ann, "refs/mu/ws")).toEqual([]);

  await ann.mu("workstream init app");
  await ann.add("fresh");
  expect((await ann.mu("sync")).conflicts).toEqual([]);
  expect(await ann.names("task list")).toEqual(["fresh"]);

  await ann.mu("log -w scratch", "used");
  await ann.mu("workstream teardown scratch --yes");
  expect((await ann.attempt("db forget scratch --yes")).error?.error).toBe("shared_scratch");
});

test("doctor --deep finds drift in the index or the state, and rebuild mends it", async ({
  repo,
}) => {
  await repo.add("a", "--note", "why");
  await repo.mu("log", "A line, whose op changes nothing");
  const plan = await planOf(repo);
  const expectDrift = async (message) => {
    const { exitCode, json } = await repo.attempt("doctor --deep");
    const finding = json.items.find(({ level }) => level === "drift");
    expect([exitCode, finding?.message]).toEqual([5, expect.stringContaining(message)]);
    await follow(repo, finding.nextSteps[0]);
    expect(await planOf(repo)).toBe(plan);
  };

  const head = join(repo.path, ".git/mu/index/app/head");
  writeFileSync(head, readFileSync(head, "utf8").replace('"title":"Do a"', '"title":"Do b"'));
  utimesSync(head, 1e9, 1e9);
  await expectDrift("The index of app disagrees with its log: task a differs");

  const ref = "refs/mu/ws/app";
  const path = (await repo.files(ref)).find((each) => each.startsWith("tasks/"));
  const [task] = readStored(repo, `${ref}:${path}`);
  await writeStored(repo, ref, { [path]: [{ ...task, impact: 1 }] });
  await expectDrift("The stored state of app disagrees with its log: task a differs");
  await writeStored(repo, ref, { [path]: Buffer.from([0xff]), "notes/zz/0": Buffer.from("x") });
  await expectDrift("malformed");
  await expectSound(repo);
});

test("each of doctor's findings has a fix that runs as printed", async ({ world, ann }) => {
  world.write({ "past.cjs": "const { now } = Date; Date.now = () => now() - 40 * 864e5;" });
  await ann.git("config mu.gate.test.command true");
  await ann.git("config --add remote.origin.fetch +refs/*:refs/*");
  const { path } = await ann.mu("workspace create lost");
  await ann.start("rm", ["-r", path]);
  await ann.with({ NODE_OPTIONS: `--require ${world.path}/past.cjs` }).mu("workstream init idle");
  const troubles = async () => (await ann.mu("doctor")).items.filter(({ level }) => level !== "ok");
  const refs = await ann.git("for-each-ref");

  const found = await troubles();
  expect(found.map(({ check }) => check)).toEqual(
    expect.arrayContaining(["hooks", "target", "sync", "refspecs", "worktrees", "idle"]),
  );
  expect(await ann.git("for-each-ref")).toBe(refs);
  for (const { nextSteps } of found) await follow(ann, nextSteps[0]);

  // Its fix is only the preview of a teardown.
  expect((await troubles()).map(({ check }) => check)).toEqual(["idle"]);
  await ann.mu("task add unsent -t Unsent -w app");
  await ann.git("checkout --quiet --detach");
  await ann.git("fetch --quiet --prune origin");
  expect(await ann.names("task list -w app")).toContain("unsent");
});
