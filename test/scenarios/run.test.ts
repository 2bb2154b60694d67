import { expect } from "vitest";
import { until } from "../support/crew.mjs";
import {
  addTasks,
  briefOf,
  COMMIT,
  crowds,
  hasStarted,
  STOP_IN_REBASE,
  startRun,
  worker,
} from "../support/driving.ts";
import { test } from "../support/fixtures.ts";
import { joined, refsOf } from "../support/sharing.ts";
import { gateTarget, MUCONFIG, namesIn, trailersOn } from "../support/shipping.ts";

test("bad work comes back with its evidence, and everything lands once", async ({
  world,
  repo,
}) => {
  await gateTarget(repo);
  await addTasks(repo, [
    { name: "broken" },
    { name: "messy" },
    { name: "judged" },
    { name: "check", reviews: "judged", blockedBy: ["judged"] },
    { name: "all", umbrella: true, blockedBy: ["broken", "messy"] },
  ]);
  const exec = worker(world, {
    "broken:1": "echo BROKEN >broken.js && git add -A && git commit -qm Break",
    "messy:1": 'echo draft >draft.txt; echo "key $API_TOKEN"',
    "judged:2": "echo better >judged.js && git commit -qam Better",
    "check:1": 'echo "$MU_REVIEWS lacks a test"; exit 8',
    "check:2": "true",
  });

  const result = await repo.with({ API_TOKEN: "hunter2-secret" }).mu("run --exec", exec);

  expect(result).toMatchObject({ outcome: "drained", closed: ["check", "all"], needs: [] });
  expect(namesIn(result.sentBack)).toEqual(["broken", "messy", "judged"]);
  expect([...new Set(await trailersOn(repo))].sort()).toEqual(["broken", "judged", "messy"]);
  expect(await repo.files("main")).not.toContain("draft.txt");
  expect(briefOf(world, "broken", 2)).toMatch(/came back[\s\S]*fails gate test[\s\S]*BROKEN/);
  expect(briefOf(world, "messy", 2)).toMatch(/uncommitted changes: draft.txt[\s\S]*key \[hidden\]/);
  expect(briefOf(world, "judged", 2)).toContain("judged lacks a test");
  expect(briefOf(world, "check", 2)).toContain("leaves out what this review judged before");
  expect(hasStarted(world, "all")).toBe(false);
});

test("a task that keeps failing is parked, and each thing that needs a person is named", async ({
  world,
  repo,
}) => {
  await addTasks(repo, [
    { name: "hopeless" },
    { name: "idea", status: "OPEN", substate: "triage" },
    { name: "after", blockedBy: ["idea"] },
    { name: "someday", status: "OPEN", substate: "parked" },
    { name: "mine" },
    { name: "ungated" },
  ]);
  await repo.mu("task claim mine --for ann");
  // As a run in another container leaves it: nothing here can prove that one dead.
  const driver = { pid: 1, started: "", place: "elsewhere" };
  repo.write({
    ".git/mu/seats/app/ann.json": JSON.stringify({ workstream: "app", name: "ann", driver }),
  });
  const exec = worker(world, { "hopeless:[12]": STOP_IN_REBASE, "hopeless:3": "true" });

  const { exitCode, json } = await repo.attempt(
    "run --attempts 2 --workers 1 --timeout 100 --exec",
    exec,
  );

  expect(exitCode).toBe(7);
  expect(json.needs.map(({ kind, task }) => [kind, task])).toEqual([
    ["claimed", "mine"],
    ["gave_up", "hopeless"],
    ["triage", "idea"],
    ["error", null],
  ]);
  expect(json.needs[3].message).toContain("no gate");
  expect(hasStarted(world, "hopeless", 3)).toBe(false);

  await repo.mu("task unpark hopeless");
  expect((await repo.attempt("run --attempts 2 --exec", exec)).json.closed).toEqual(["hopeless"]);
});

test("a red target blames nobody, and a task that mends it lets all land", async ({
  world,
  repo,
}) => {
  await gateTarget(repo);
  await repo.commit({ "old.js": "BROKEN\n" });
  await repo.add("good");
  const exec = worker(world, { "mend:1": "git rm -q old.js && git commit -qm Mend" });

  const { exitCode, json } = await repo.attempt("run --exec", exec);
  expect([exitCode, json.sentBack, json.needs[0].kind]).toEqual([7, [], "red_target"]);

  await repo.add("mend");
  expect((await repo.mu("run --exec", exec)).landed).toEqual(["good", "mend"]);
});

test("a second run leaves a live worker alone, and takes over once that is dead", async ({
  world,
  repo,
}) => {
  await gateTarget(repo);
  await repo.add("slow");
  const exec = worker(world, { "slow:1": 'echo half >half.txt; touch "$HOME/half"; await never' });
  const first = startRun(repo, "--exec", exec);
  await until(async () => (await world.start("test", ["-e", "home/half"])).exitCode === 0);

  const impatient = await repo.attempt("run --timeout 1.5 --exec", exec);
  expect(impatient.exitCode).toBe(5);
  expect(await repo.task("slow")).toMatchObject({ owner: "worker-1" });

  first.child.kill("SIGKILL");
  const second = await repo.mu("run --attempts 1 --exec", exec);

  expect(second).toMatchObject({ landed: ["slow"], sentBack: [] });
  const [rescue] = await refsOf(repo, "refs/mu/local");
  expect(await repo.files(rescue)).toContain("half.txt");
  expect(briefOf(world, "slow", 2)).toContain(rescue);
});

test("work that conflicts with the target while it waits for its review is sent back", async ({
  world,
  repo,
}) => {
  await gateTarget(repo);
  await addTasks(repo, [{ name: "late" }, { name: "check", reviews: "late", blockedBy: ["late"] }]);
  await repo.finish("late", { "late.js": "ours\n" });
  await repo.commit({ "late.js": "theirs\n" });
  const exec = worker(world, { "late:1": `git cherry-pick --abort; ${COMMIT}`, "check:1": "true" });

  const { landed, sentBack } = await repo.mu("run --exec", exec);

  expect([landed, namesIn(sentBack)]).toEqual([["late"], ["late"]]);
  expect(briefOf(world, "late")).toContain("conflicts with it in late.js");
});

test("Ctrl-C stops the commands and gives their tasks back", async ({ world, repo }) => {
  await repo.add("slow");
  const running = startRun(repo, "--exec", worker(world, {}, "await never"));
  await until(() => hasStarted(world, "slow"));

  running.child.kill("SIGINT");

  expect((await running).exitCode).toBe(130);
  expect(await repo.task("slow")).toMatchObject({ substate: "todo", owner: null });
});

test("two clones share the graph, its ceiling and its grounds", async ({ world, repo, remote }) => {
  await gateTarget(repo);
  await addTasks(repo, [
    { name: "a", files: ["a.js", "lib/*.js"] },
    { name: "b", files: ["b.js", "lib"] },
    { name: "c" },
    { name: "d" },
    { name: "all", umbrella: true, blockedBy: ["a", "b", "c", "d"] },
  ]);
  await repo.mu("workstream ceiling 2");
  await repo.mu("sync origin");
  const other = await joined(world, remote, "other");
  await world.git("config --global mu.poll 0.5");
  const exec = worker(world, {}, `sleep 0.5; ${COMMIT}`);

  await Promise.all([repo, other].map((clone) => clone.mu("run --workers 3 --exec", exec)));

  expect((await trailersOn(remote)).sort()).toEqual(["a", "b", "c", "d"]);
  expect(crowds(world)).toHaveLength(4);
  expect(crowds(world).filter((crowd) => crowd.length > 2)).toEqual([]);
  expect(crowds(world).filter((crowd) => crowd.includes("a") && crowd.includes("b"))).toEqual([]);
  expect((await other.mu("sync")).conflicts).toEqual([]);
  expect((await other.mu("conflicts")).items).toEqual([]);
});

test("a brief has the task, its base, its ground, the repository's text and the last command", async ({
  repo,
}) => {
  const more = '[mu "land"]\nprotect = check.sh\n[mu "brief"]\nfile = docs/rules.md\n';
  await gateTarget(repo, MUCONFIG + more, { "docs/rules.md": "\ufeffUse tabs.\r\n" });
  await addTasks(repo, [
    { name: "parser", files: ["src/parser/**"], notes: [{ content: "Mind \x1b[2Jcomments" }] },
    { name: "cache", files: ["src/cache.js"] },
  ]);
  await repo.mu("task claim cache --for bob");

  const { brief } = await repo.mu("task brief parser");

  for (const part of [
    "Mind \\x1b[2Jcomments",
    `base is ${await repo.git("rev-parse main")}`,
    "Baseline: main passed its gates",
    "Gate test: sh check.sh",
    "Yours: src/parser/**",
    "src/cache.js (cache)",
    "Never write: check.sh",
    "\nUse tabs.\n",
  ])
    expect(brief).toContain(part);
  expect(brief).toMatch(/\ngit mu task close app\/parser --evidence '<your report>'$/);
});
