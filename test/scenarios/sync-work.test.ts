import { expect } from "vitest";
import { joined, refsOf, refusePushes, test } from "../support/sharing.ts";
import { writeStored } from "../support/stored.ts";

const GATES = "refs/mu/gates/v1";
const workIn = (place) => refsOf(place, "refs/mu/work");

test("a task closed in one clone lands from another, and its ref goes for good", async ({
  world,
  ann,
  bob,
  remote,
}) => {
  await ann.finish("parser", { "parser.js": "1" });
  const stale = await joined(world, remote, "stale");
  expect(await workIn(stale)).toHaveLength(1);
  await bob.git("config mu.gate.test.command true");

  expect((await bob.mu("land")).landed).toEqual(["parser"]);

  expect(await remote.files("main")).toContain("parser.js");
  expect(await workIn(remote)).toEqual([]);
  await stale.mu("task claim cache");
  await stale.mu("sync");
  await ann.mu("sync");
  expect((await ann.task("parser")).landed).toBe(await remote.git("rev-parse main"));
  expect([await workIn(remote), await workIn(ann), await workIn(stale)]).toEqual([[], [], []]);
});

test("a claim fetches the work that it starts from, and a replaced attempt leaves the remote", async ({
  ann,
  bob,
  remote,
}) => {
  const first = await ann.finish("parser", { "parser.js": "1" });
  await ann.mu("task open parser");
  await ann.mu("sync");

  const workspace = await bob.claim("parser");
  expect(workspace.read("parser.js")).toBe("1");
  const head = await workspace.commit({ "parser.js": "2" });
  await bob.mu("task close parser");
  await ann.mu("sync");

  expect(await workIn(remote)).toEqual([`refs/mu/work/${head}`]);
  expect(await workIn(ann)).toContain(`refs/mu/work/${first.commits[0]}`);
});

test("a sent-back attempt in a large plan refills a wiped remote from any clone", async ({
  ann,
  bob,
  remote,
}) => {
  await ann.finish("parser", { "parser.js": "1" });
  await ann.mu("task open parser");
  // So many tasks fold the index's recent changes into a snapshot.
  ann.write({
    "../many.json": JSON.stringify(Array.from({ length: 130 }, (_, i) => ({ name: `t${i}` }))),
  });
  await ann.mu("task import ../many.json");
  await ann.mu("sync");
  await bob.mu("sync");
  const refs = await refsOf(remote);
  for (const ref of refs) await remote.git("update-ref -d", ref);

  await bob.mu("sync");

  expect(await refsOf(remote)).toEqual(refs);
  expect(refs).toHaveLength(2);
});

test("work that the remote refuses holds up neither the plan nor claims", async ({
  ann,
  remote,
}) => {
  const mend = refusePushes(remote, "! grep refs/mu/work/ >/dev/null");
  await (await ann.claim("parser")).commit({ "huge.bin": "1" });

  const closed = await ann.attempt("task close parser");
  await ann.mu("task claim cache");

  expect(closed.json.published).toBe(false);
  expect(closed.stderr).toContain("refused refs/mu/work/");
  expect(await remote.names("task list --status CLOSED")).toEqual(["parser"]);
  mend();
  await ann.mu("sync");
  expect(await workIn(remote)).toHaveLength(1);
});

test("work stays on the remote while the plan there still names it", async ({ ann, remote }) => {
  await ann.finish("parser", { "parser.js": "1" });
  await ann.git("-c mu.offline=true mu task delete parser --yes");
  await ann.mu("workstream init other");
  await ann.add("other/docs");

  await ann.mu("task close other/docs");
  expect(await workIn(remote)).toHaveLength(1);

  await ann.mu("sync");
  expect(await workIn(remote)).toEqual([]);
});

test("work that no task here knows is left on the remote", async ({ ann, bob, remote }) => {
  const head = await ann.commit({ "early.js": "1" });
  await ann.git("push --quiet origin", `${head}:refs/mu/work/${head}`);

  await bob.mu("sync");

  expect(await workIn(remote)).toHaveLength(1);
});

test("with a private remote for tasks, only code reaches the public one", async ({
  world,
  repo,
  remote,
}) => {
  await world.git("init --quiet --bare private.git");
  await repo.git("config mu.gate.test.command true");
  await repo.add("parser");
  await repo.mu("sync ../private.git");

  await repo.finish("parser", { "parser.js": "1" });
  await repo.mu("land");

  expect(await refsOf(remote, "refs")).toEqual(["refs/heads/main"]);
  expect(await remote.files("main")).toContain("parser.js");
  expect(await refsOf(world.at("private.git"), "refs")).toEqual([GATES, "refs/mu/ws/app"]);
});

test("gate records merge as a union that nothing shrinks", async ({ ann, bob, remote }) => {
  for (const clone of [ann, bob]) {
    await clone.git("config mu.gate.test.command true");
    await clone.mu("gate run");
  }
  const [annOnly, bobOnly] = [await ann.files(GATES), await bob.files(GATES)];
  const both = [...new Set([...annOnly, ...bobOnly])].sort();
  expect(both).toHaveLength(3);

  await ann.mu("sync");
  await bob.mu("sync");
  expect((await remote.files(GATES)).sort()).toEqual(both);

  const shrunk = await remote.git("commit-tree -m Less -p", GATES, `${GATES}^^{tree}`);
  await remote.git("update-ref", GATES, shrunk);
  await bob.mu("sync");
  expect((await remote.files(GATES)).sort()).toEqual(both);

  await writeStored(remote, GATES, {
    [annOnly.find((path) => path !== "format")]: { result: "pass" },
  });
  await bob.add("docs");
  const { error } = await bob.attempt("sync");
  expect(error.message).toContain(`${GATES} is malformed`);
  expect(await bob.git("rev-parse", GATES)).toBe(await remote.git("rev-parse", `${GATES}^`));
  expect(await remote.names("task list")).toContain("docs");
});
