import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Draft } from "../../src/model/draft.ts";
import { MuError } from "../../src/model/errors.ts";
import { reaches } from "../../src/model/graph.ts";
import { Plan } from "../../src/model/plan.ts";
import {
  allTasks,
  blockedTasks,
  blockerNames,
  blockersOf,
  countTasks,
  dependentsOf,
  isReady,
  listTasks,
  oldestBlockers,
  oldestDependents,
  readyTasks,
  taskNames,
} from "../../src/model/queries.ts";
import { bestRows } from "../../src/model/ranking.ts";
import { EMPTY_STATE, taskNamed } from "../../src/model/state.ts";
import { isClosed, oldestFirst, STATUSES, SUBSTATES, statusOf } from "../../src/model/task.ts";
import { MANY_BLOCKERS } from "../../src/model/wide-task.ts";
import { Snapshot } from "../../src/store/index/snapshot.ts";
import { writeSnapshot } from "../../src/store/index/write-snapshot.ts";
import { runs } from "../support/histories.ts";
import { range } from "../support/world.mjs";

const TEXTS = ["bob", 'a"bob', "bobby", "É", 'l"bob"'];
const FILTERS = [
  [{}, () => true],
  [{ owner: "bob" }, ({ progress }) => progress.owner?.name === "bob"],
  [{ label: "bob" }, ({ labels }) => labels.includes("bob")],
  [{ grep: "é" }, ({ title }) => title === "É"],
  [{ grep: "tt" }, () => false],
  [{ grep: "P1" }, ({ name, title }) => /p1/i.test(`${name} ${title}`)],
  [{ grep: "b", label: "É" }, ({ title, labels }) => title.includes("b") && labels.includes("É")],
];

const ACTIONS = {
  add: (plan, a, _b, n) =>
    plan.add({
      title: "T",
      impact: 1 + (n % 2),
      effortDays: [1, 2, 0.5][n % 3],
      createdAt: n,
      blockedBy: a && n % 4 ? [a.id] : [],
    }),
  block: (plan, a, b) => a && plan.block(a, b),
  unblock: (plan, a) => a?.blockedBy[0] && plan.unblock(a, plan.state.task(a.blockedBy[0])),
  move: (plan, a, _b, n) =>
    a && plan.advance(a, { substate: n % 2 ? "todo" : SUBSTATES[n % SUBSTATES.length] }),
  label: (plan, a, _b, n) =>
    a && plan.update(a, { labels: TEXTS.slice(n % 5, n % 7), title: TEXTS[n % 5] }),
  own: (plan, a, _b, n) =>
    a && plan.advance(a, { substate: "active", owner: { name: TEXTS[n % 5], clone: plan.op.id } }),
  estimate: (plan, a, _b, n) =>
    a && plan.update(a, { impact: 1 + (n % 2), effortDays: 1 + (n % 3) }),
  note: (plan, a, _b, n) => a && plan.note(a, { content: "é", createdAt: n }),
  remove: (plan, a) => a && plan.remove(a),
  /** Adds an umbrella, wide enough to be stored and patched in its own way. */
  gather(plan, a, _b, n) {
    if (n % 4) return;
    const parts = range(MANY_BLOCKERS + (n % 3)).map((i) =>
      plan.add({
        title: `P${i}`,
        impact: 1,
        createdAt: i % 7,
        blockedBy: a && n % 8 ? [a.id] : [],
      }),
    );
    plan.add({
      title: "U",
      createdAt: 0,
      blockedBy: [...parts, a ?? []].flat().map(({ id }) => id),
    });
  },
  /** The oldest task is often an umbrella. */
  grow: (plan, a) => a && plan.block(allTasks(plan.state)[0], a),
};

const steps = fc.array(
  fc.tuple(
    fc.constantFrom("add", "add", "add", "block", "snapshot", "layer", ...Object.keys(ACTIONS)),
    fc.nat(),
    fc.nat(),
    fc.nat(30),
  ),
  { maxLength: 60, size: "max" },
);

/** What `next` means, worked out the slow way. */
function expectedOrder(tasks) {
  const openBlockers = (task) =>
    tasks.filter((other) => task.blockedBy.includes(other.id) && !isClosed(other));
  const work = (task) =>
    tasks
      .filter((other) => other.blockedBy.includes(task.id) && !isClosed(other))
      .reduce(
        (sum, other) => sum + (other.effortDays + work(other)) / openBlockers(other).length,
        0,
      );
  const worth = (task) => task.impact / task.effortDays;
  const todo = tasks.filter(({ progress }) => progress.substate === "todo");
  return {
    work,
    blocked: todo.filter((task) => openBlockers(task).length > 0),
    ready: todo
      .filter((task) => openBlockers(task).length === 0)
      .sort((a, b) => worth(b) - worth(a) || Math.fround(work(b)) - Math.fround(work(a))),
  };
}

test("however a state is layered over snapshots, queries give what a plain scan gives", () => {
  const folder = mkdtempSync(join(process.env.MU_TEST_FOLDER, "index-"));
  const property = fc.property(steps, (script) => {
    const plain = new Draft(EMPTY_STATE);
    const ids = [];
    let [state, flat] = [plain, plain];
    const live = () => ids.flatMap((id) => flat.task(id) ?? []).sort(oldestFirst);

    for (const [i, [action, a, b, n]] of script.entries()) {
      if (action === "snapshot")
        state = new Draft(Snapshot.open(folder, writeSnapshot(folder, `s${i}`, state)));
      // It leaves the work that it found, which later layers and snapshots must keep true.
      if (n % 2) readyTasks(state, 100);
      if (action === "layer") state = new Draft(state);
      const id = `${(i + 1).toString(16).padStart(4, "0")}000000000000`;
      const plan = new Plan("app", state, { id, group: id, actor: "a", clone: id, at: i });
      const tasks = live();
      try {
        ACTIONS[action]?.(plan, tasks[a % tasks.length], tasks[b % tasks.length], n);
      } catch (error) {
        if (!(error instanceof MuError)) throw error;
      }
      ids.push(
        ...plan.changes.flatMap(({ kind, id, after }) => (kind === "task" && after ? id : [])),
      );
      state = new Draft(state.base, state.delta(), plan.state.delta());
      flat = new Draft(EMPTY_STATE, flat.delta(), plan.state.delta());
    }

    const tasks = live();
    const { ready, blocked, work } = expectedOrder(tasks);
    expect(allTasks(state)).toEqual(tasks);
    expect(countTasks(state)).toMatchObject({
      total: tasks.length,
      ready: ready.length,
      blocked: blocked.length,
    });
    for (const { id } of ready) {
      const found = state.graph().column("work")[state.graph().rowOf(id)];
      if (found) expect(found).toBeCloseTo(work(state.task(id)), 9);
    }
    for (const limit of [1, 3, 100]) {
      expect(readyTasks(state, limit).tasks).toEqual(ready.slice(0, limit));
      expect(bestByScan(state, limit)).toEqual(best(state, limit));
      expect(blockedTasks(state, limit).tasks).toEqual(blocked.slice(0, limit));
      for (const [filter, keeps] of FILTERS) {
        const kept = STATUSES.flatMap((status) =>
          tasks.filter((task) => statusOf(task) === status && keeps(task)),
        );
        const wanted = { tasks: kept.slice(0, limit), total: kept.length };
        expect(listTasks(state, filter, limit)).toEqual(wanted);
      }
    }
    expect(taskNames(state).sort()).toEqual(tasks.map(({ name }) => name).sort());
    expect(ids.filter((id) => state.task(id))).toHaveLength(tasks.length);
    for (const { id, name, blockedBy } of tasks) {
      const dependents = tasks
        .filter(({ blockedBy }) => blockedBy.includes(id))
        .map((task) => task.id);
      expect([state.idOf(name), state.dependents(id).sort()]).toEqual([id, dependents.sort()]);
      expect(blockerNames(state, state.task(id))).toEqual(
        tasks.filter((other) => blockedBy.includes(other.id)).map((other) => other.name),
      );
      const task = state.task(id);
      expect([oldestBlockers(state, task, 3), oldestDependents(state, task, 3)]).toEqual(
        [blockersOf(state, task), dependentsOf(state, task)].map((all) => ({
          tasks: all.slice(0, 3),
          total: all.length,
        })),
      );
      expect([state.notes(id, 2), state.noteCount(id)]).toEqual([
        flat.notes(id).slice(-2),
        flat.notes(id).length,
      ]);
    }
  });
  fc.assert(property, runs(300));
});

test("a ranking from a snapshot's leaders is the ranking of every task", () => {
  const folder = mkdtempSync(join(process.env.MU_TEST_FOLDER, "index-"));
  const property = fc.property(fc.array(fc.nat(), { minLength: 300 }), steps, (picks, script) => {
    const ids = [];
    let [state, flat] = [new Draft(EMPTY_STATE), new Draft(EMPTY_STATE)];
    const write = (change) => {
      const id = `${ids.push(0).toString(16).padStart(4, "0")}000000000000`;
      const plan = new Plan("app", state, { id, group: id, actor: "a", clone: id, at: ids.length });
      try {
        change(plan, allTasks(flat));
      } catch (error) {
        if (!(error instanceof MuError)) throw error;
      }
      state = new Draft(state.base, state.delta(), plan.state.delta());
      flat = new Draft(EMPTY_STATE, flat.delta(), plan.state.delta());
    };
    const snapshot = () => {
      state = new Draft(Snapshot.open(folder, writeSnapshot(folder, `s${ids.length}`, state)));
    };
    write((plan) => {
      const made = [];
      for (const [i, pick] of picks.entries()) {
        const blockedBy = i > 0 && pick % 3 === 0 ? [made[(pick >> 4) % i].id] : [];
        made.push(
          plan.add({ name: `t${i}`, title: "T", impact: 2 - Number(pick % 7 === 0), blockedBy }),
        );
      }
    });
    snapshot();

    for (const [action, a, b, n] of script) {
      write((plan, tasks) => {
        const from = n % 2 ? readyTasks(flat, 80).tasks : tasks;
        ACTIONS[action]?.(plan, from[a % from.length], tasks[b % tasks.length], n);
      });
      if (action === "snapshot") snapshot();
      const limit = [1, 10, 60][n % 3];
      expect(best(state, limit)).toEqual(best(flat, limit));
    }
  });
  fc.assert(property, runs(30));
});

test("work counts however far down it waits", () => {
  const id = "0001000000000000";
  const plan = new Plan("app", EMPTY_STATE, { id, group: id, actor: "a", clone: id, at: 0 });
  for (const length of [1, 19_999, 501, 20_000, 502, 500]) {
    let last = plan.add({ name: `head-${length}`, title: "T" });
    for (const i of range(length))
      last = plan.add({ name: `c${length}-${i}`, title: "T", blockedBy: [last.id] });
  }

  const best = readyTasks(plan.state).tasks.map(({ name }) => Number(name.slice(5)));

  expect(best).toEqual([20_000, 19_999, 502, 501, 500, 1]);
});

/** Each step changes a plan that lies on a snapshot of the step before. */
function afterSteps(...steps) {
  const folder = mkdtempSync(join(process.env.MU_TEST_FOLDER, "index-"));
  let state = new Draft(EMPTY_STATE);
  for (const [i, step] of steps.entries()) {
    const id = `000${i + 1}000000000000`;
    const base = Snapshot.open(folder, writeSnapshot(folder, `s${i}`, state));
    const plan = new Plan("app", base, { id, group: id, actor: "a", clone: id, at: 10 * (i + 1) });
    step(plan, (name) => plan.require(name));
    state = plan.state;
  }
  return state;
}
const addAlike = (plan) => range(60).map((i) => plan.add({ name: `t${i}`, title: "T" }));
const best = (state, limit) => readyTasks(state, limit).tasks.map(({ name }) => name);
/** As after a change that moves too many tasks for the snapshot's leaders to serve. */
const bestByScan = (state, limit) =>
  state.namesAt(bestRows({ ...state.graph(), shortlist: () => undefined }, limit));

test("a run of tasks that tie hides none that is better, or older", () => {
  const lowered = afterSteps(addAlike, (plan, task) => {
    for (const i of range(5)) plan.update(task(`t${i}`), { impact: 1 });
  });
  const backdated = afterSteps(addAlike, (plan) => {
    for (const createdAt of [4, 3, 2, 1])
      plan.add({ name: `old${createdAt}`, title: "T", createdAt });
  });

  expect(best(lowered, 1)).toEqual(["t5"]);
  expect(best(backdated, 1)).toEqual(["old1"]);
  expect([lowered, backdated].map((state) => bestByScan(state, 1))).toEqual([["t5"], ["old1"]]);
});

test("a task that grows into an umbrella keeps each blocker, and is ready after the last", () => {
  const grow = [
    (plan) => [
      addAlike(plan),
      plan.add({ name: "all", title: "U", blockedBy: [plan.require("t0").id] }),
    ],
    (plan, task) => plan.block(task("t2"), task("t1")),
    (plan, task) => range(60).map((i) => plan.block(task("all"), task(`t${i}`))),
  ];
  const close = (count) => (plan, task) =>
    range(count).map((i) => plan.advance(task(`t${i}`), { substate: "done" }));
  const [nearly, done] = [59, 60].map((count) => afterSteps(...grow, close(count)));

  expect(blockerNames(done, taskNamed(done, "all"))).toHaveLength(60);
  expect([nearly, done].map((state) => isReady(state, taskNamed(state, "all")))).toEqual([
    false,
    true,
  ]);
});

test("an umbrella names the blockers that it gained between other tasks' edges", () => {
  const gather = (plan) =>
    plan.add({ name: "all", title: "U", blockedBy: addAlike(plan).map(({ id }) => id) });
  const gain = (name) => [
    (plan, task) => plan.add({ name, title: "T", blockedBy: [task("t0").id] }),
    (plan, task) => plan.block(task("all"), task(name)),
  ];
  const state = afterSteps(gather, ...gain("x"), ...gain("y"));

  expect(blockerNames(state, taskNamed(state, "all"))).toEqual([
    ...range(60).map((i) => `t${i}`),
    "x",
    "y",
  ]);
});

test("a search finds each task once, wherever the index cuts its text", () => {
  const id = "0001000000000000";
  const plan = new Plan("app", EMPTY_STATE, { id, group: id, actor: "a", clone: id, at: 0 });
  for (const i of range(4000)) plan.add({ name: `n${i}`, title: `${"ab".repeat(40)} ${i}` });
  const folder = mkdtempSync(join(process.env.MU_TEST_FOLDER, "index-"));
  const state = Snapshot.open(folder, writeSnapshot(folder, "s", plan.state));

  const totals = ["ab", "ab".repeat(40), " 3999", "9n1"].map(
    (grep) => listTasks(state, { grep }, 1).total,
  );

  expect(totals).toEqual([4000, 4000, 1, 0]);
});

test("a cycle is refused however long it is, and an edge that was taken away closes none", () => {
  const id = "0001000000000000";
  const op = { id, group: id, actor: "a", clone: id, at: 0 };
  const first = new Plan("app", EMPTY_STATE, op);
  const chain = [];
  for (const i of range(200))
    chain.push(first.add({ title: `C${i}`, blockedBy: chain.slice(-1).map((task) => task.id) }));
  const plan = new Plan("app", first.state, op);

  expect(() => plan.block(chain[0], chain[199])).toThrow("cycle");
  plan.block(chain[100], chain[50]);
  plan.unblock(chain[150], chain[149]);
  const graph = plan.state.graph();
  expect([149, 150].map((row) => reaches(graph, 0, row))).toEqual([true, false]);
  expect(plan.block(chain[0], chain[199]).blockedBy).toEqual([chain[199].id]);
});

test("a ladder of the smallest efforts that a peer can store is ranked", () => {
  const id = "0001000000000000";
  const plan = new Plan("app", EMPTY_STATE, { id, group: id, actor: "a", clone: id, at: 0 });
  let rung = [];
  for (const _ of range(40)) {
    rung = range(3).map(() => plan.add({ title: "T", blockedBy: rung.map((task) => task.id) }));
    for (const task of rung) plan.state.putTask({ ...task, effortDays: Number.MIN_VALUE });
  }

  expect(readyTasks(plan.state, 2).tasks.map(({ name }) => name)).toEqual(["t", "t-2"]);
});
