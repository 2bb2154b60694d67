import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { range, test } from "../support/fixtures.ts";
import { jsonLines } from "../support/importing.ts";

const tip = (repo) => repo.git("rev-parse refs/mu/ws/app");
const pipe = (repo, input) => repo.start("git", ["mu", "task", "import", "-"], { input });
const forgetIndex = (repo) => repo.start("rm", ["-r", ".git/mu/index"]);

test("an export imports into a new repository as the same tasks and notes", async ({
  world,
  repo,
}) => {
  const awkward = "Bell \x07, DEL \x7f, CSI \x9b, 語 😀\r\nNext: no";
  await repo.add("parser", "--labels", "b,a", "--files", "src/**", "--note", awkward, "-e", 0.5);
  await repo.add("review", "--reviews", "parser");
  await repo.add("idea", "--triage", "--umbrella");
  await repo.mu("task block parser --by idea");
  await repo.mu("task claim review --for critic --force");
  await pipe(repo, jsonLines(range(150).map((i) => ({ title: `Part ${i}`, notes: ["b", "a"] }))));
  const { stdout: file } = await repo.run("task export");

  const other = await world.init("other");
  await other.mu("workstream init app");
  await pipe(other, `\ufeff${file.replaceAll("\n", "\r\n")}`);
  await forgetIndex(other);

  const { items } = await other.mu("task export");
  expect(items).toHaveLength(153);
  expect(items).toEqual((await repo.mu("task export")).items);
  expect(items[0].notes[0].content).toBe(awkward);
  expect(items[1]).toMatchObject({ owner: "critic", substate: "active", reviews: "parser" });
});

test("importing again adds what is new, and keeps what was done here since", async ({ repo }) => {
  const plan = [{ name: "a", impact: 10, status: "OPEN" }, { title: "Twin" }, { title: "Twin" }];
  repo.write({ "plan.jsonl": jsonLines(plan) });
  await repo.mu("task import plan.jsonl");
  await repo.mu("task update a -i 90");
  const before = await tip(repo);

  const again = await repo.run("task import plan.jsonl");
  repo.write({ "plan.jsonl": jsonLines([...plan, { name: "b", blockedBy: ["a"] }]) });
  const preview = await repo.mu("task import plan.jsonl --dry-run");

  expect(again.stdout).toContain("other values: a (impact).");
  expect(await tip(repo)).toBe(before);
  expect(preview).toMatchObject({ added: { tasks: 1, edges: 1 }, unchanged: 2 });
  expect(await repo.mu("task import plan.jsonl")).toEqual({ ...preview, dryRun: false });
  expect(await repo.task("a")).toMatchObject({ impact: 90 });
});

test("a bad file writes nothing", async ({ repo }) => {
  const before = await tip(repo);
  repo.write({
    blocker: jsonLines([{ name: "a" }, { name: "b", blockedBy: ["c"] }]),
    latin1: Buffer.from('{"name": "a"}\n{"title": "café"}', "latin1"),
    huge: "",
  });
  truncateSync(join(repo.path, "huge"), 2 ** 28 + 1);

  for (const [file, exitCode, message] of [
    ["blocker", 3, /^Line 2: It waits on "c"/],
    ["latin1", 2, /^Line 2: This is not UTF-8/],
    ["huge", 2, /limit of 256 MB/],
    ["absent", 3, /No file absent/],
  ]) {
    const { error } = await repo.attempt("task import", file);
    expect(error).toMatchObject({ exitCode, message: expect.stringMatching(message) });
  }
  expect(await tip(repo)).toBe(before);
});

test("a beads file without --from is refused with a command that works", async ({ repo }) => {
  repo.write({ "my issues": jsonLines([{ id: "bd-1", title: "One", issue_type: "task" }]) });

  const { error } = await repo.attempt("task import", "my issues");
  await repo.start("sh", ["-c", error.nextSteps[0].command]);

  expect(await repo.names("task next")).toEqual(["bd-1"]);
});

test("imported commits are shown, and never built on or landed", async ({ repo }) => {
  const main = await repo.git("rev-parse HEAD");
  const stray = await repo.git("commit-tree HEAD^{tree} -p HEAD -m Stray");
  const absent = "a".repeat(40);
  const plan = [
    { name: "unlanded", status: "CLOSED", commits: [stray], landed: null },
    { name: "landed", status: "CLOSED", commits: [absent], landed: absent },
    { name: "next", blockedBy: ["unlanded", "landed"], commits: [absent] },
  ];
  const { stdout } = await pipe(repo, jsonLines(plan));
  await forgetIndex(repo);

  expect(stdout).toContain("Done but not landed: 1 task.");
  expect((await repo.mu("task export")).items).toMatchObject(plan);
  expect((await repo.mu("state")).counts.landable).toBe(0);
  expect(await (await repo.claim("next")).git("rev-parse HEAD")).toBe(main);
  await repo.mu("task open landed");
  expect(await repo.task("landed")).toMatchObject({ commits: [], landed: null });
});

test("a large import over another keeps the edits made between them", async ({ repo }) => {
  const chain = range(300).map((i) => ({ name: `t${i}`, blockedBy: i ? ["t0", `t${i - 1}`] : [] }));
  await pipe(repo, jsonLines(chain.slice(0, 150)));
  await repo.mu("task delete t5 --yes");
  await repo.mu("task update t7 -t Edited");
  await pipe(repo, jsonLines(chain.slice(150)));

  // A delete finds the edges to drop through the index's list of dependents.
  await repo.mu("task delete t149 --yes");
  await forgetIndex(repo);

  const { items } = await repo.mu("task export");
  expect(items).toHaveLength(298);
  expect(items[6]).toMatchObject({ name: "t7", title: "Edited" });
  expect(await repo.task("t150")).toMatchObject({ blockedBy: ["t0"] });
  const { dependents } = await repo.mu("task show t200");
  expect(dependents.map(({ name }) => name)).toEqual(["t201"]);
});
