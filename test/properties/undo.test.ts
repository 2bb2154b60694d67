import fc from "fast-check";
import { expect, test } from "vitest";
import { applyChange } from "../../src/model/change.ts";
import { dependencyOrder } from "../../src/model/cycles.ts";
import { Draft } from "../../src/model/draft.ts";
import { MuError } from "../../src/model/errors.ts";
import { claim, close, ensureReview, move, reopen, sendBack } from "../../src/model/lifecycle.ts";
import { Plan } from "../../src/model/plan.ts";
import { allTasks } from "../../src/model/queries.ts";
import { EMPTY_STATE, isLive } from "../../src/model/state.ts";
import { OUTCOMES } from "../../src/model/task.ts";
import { tearDown } from "../../src/model/teardown.ts";
import { undo } from "../../src/model/undo.ts";

const oid = (n) => `${n}`.padStart(40, "0");
const workOf = (n) => ({
  base: oid(0),
  head: oid(n),
  commits: [oid(n)],
  builtOn: [],
  author: "ann",
});
const add = (plan, a, _b, n) =>
  plan.add({
    name: `t${n % 6}`,
    title: "T",
    blockedBy: a && n % 5 ? [a.id] : [],
    notes: [{ content: "n" }],
  });

/** What the verbs do to a plan, given two of its tasks and a number. */
const COMMANDS = {
  add,
  addAgain: add,
  addSeveral(plan, a, b, n) {
    add(plan, add(plan, a, b, n), b, n + 1);
  },
  rename: (plan, a, _b, n) => a && plan.update(a, { name: `t${n % 6}` }),
  update: (plan, a, _b, n) => a && plan.update(a, { impact: 1 + (n % 3), files: [`f${n % 2}`] }),
  note: (plan, a) => a && plan.note(a, { content: "more" }),
  block: (plan, a, b) => a && plan.block(a, b),
  unblock: (plan, a) => a?.blockedBy[0] && plan.unblock(a, plan.state.task(a.blockedBy[0])),
  review: (plan, a) => a && ensureReview(plan, a),
  claim: (plan, a, _b, n) => a && claim(plan, a, { name: `w${n % 2}`, clone: null }, n % 3 === 0),
  done: (plan, a, _b, n) => a && close(plan, a, { outcome: "done", work: workOf(n) }),
  close: (plan, a, _b, n) =>
    a && close(plan, a, { outcome: OUTCOMES[n % 5], why: "so", work: null }),
  open: (plan, a) => a && reopen(plan, a),
  park: (plan, a) => a && move(plan, a, "park", ["todo"], "parked"),
  sendBack: (plan, a) => a && sendBack(plan, a, "it failed"),
  land: (plan, a, _b, n) => a && plan.advance(a, { landed: oid(n) }),
  delete: (plan, a) => a && plan.remove(a),
  set(plan, _a, _b, n) {
    const before = plan.state.workstream.settings.workers ?? null;
    if (before !== n % 3) plan.apply({ kind: "setting", id: "workers", before, after: n % 3 });
  },
  acknowledge(plan, _a, _b, n) {
    const [before = null] = plan.state.conflicts();
    const id = before?.id ?? plan.op.id;
    plan.apply({ kind: "conflict", id, before, after: before ? null : { id, at: n } });
  },
  teardown: (plan, _a, _b, n) => n % 3 === 0 && tearDown(plan),
};

const commands = fc.array(
  fc.tuple(fc.constantFrom(...Object.keys(COMMANDS)), fc.nat(20), fc.nat(20), fc.nat(59)),
  { maxLength: 40, size: "max" },
);

class Workstream {
  state = new Draft(EMPTY_STATE);
  ops = [];

  /** Gives the op, or nothing if the edit was refused or changed nothing. */
  write(edit) {
    const at = this.ops.length + 1;
    const id = `${at}`.padStart(6, "0").padEnd(16, "0");
    const plan = new Plan("app", this.state, { id, group: id, clone: id, actor: "me", at });
    try {
      edit(plan);
    } catch (error) {
      if (error instanceof MuError) return undefined;
      throw error;
    }
    if (plan.changes.length === 0) return undefined;
    this.state = new Draft(EMPTY_STATE, this.state.delta(), plan.state.delta());
    const { generation = 0 } = plan.state.workstream.life ?? {};
    this.ops.push({ ...plan.op, generation, changes: plan.changes });
    return this.ops.at(-1);
  }

  run([name, i, j, n]) {
    const tasks = allTasks(this.state);
    const [a, b] = [i, j].map((k) => tasks[k % tasks.length]);
    return this.write((plan) => plan.begin() || COMMANDS[name](plan, a, b, n));
  }

  undoCleanly(op) {
    let obstacles = null;
    const undone = this.write((plan) => {
      obstacles = undo(plan, [op]);
    });
    expect(obstacles).toEqual([]);
    return undone;
  }
}

/** An undo is an update, so `updatedAt` moves on. */
const contents = (state) => ({
  workstream: state.workstream,
  conflicts: state.conflicts(),
  tasks: allTasks(state).map((task) => ({ ...task, updatedAt: 0, notes: state.notes(task.id) })),
});

test("any command followed by its undo restores the state, and undoing that redoes it", () => {
  fc.assert(
    fc.property(commands, (history) => {
      const app = new Workstream();
      for (const command of history) {
        const before = contents(app.state);
        const op = app.run(command);
        if (!op) continue;
        const after = contents(app.state);
        const undone = app.undoCleanly(op);
        expect(contents(app.state)).toEqual(before);
        app.undoCleanly(undone);
        expect(contents(app.state)).toEqual(after);
      }
    }),
    { numRuns: 200 },
  );
});

test("undoing every command, newest first, meets nothing and leaves nothing", () => {
  fc.assert(
    fc.property(commands, (history) => {
      const app = new Workstream();
      for (const command of history) app.run(command);
      for (const op of app.ops.toReversed()) app.undoCleanly(op);
      expect(contents(app.state)).toEqual(contents(EMPTY_STATE));
    }),
    { numRuns: 200 },
  );
});

function expectValid(state) {
  const tasks = allTasks(state);
  const blockers = (id) => state.task(id).blockedBy;
  expect(new Set(tasks.map(({ name }) => name)).size).toBe(tasks.length);
  expect(isLive(state) || tasks.length === 0).toBe(true);
  expect(state.delta().addedNotes.filter((note) => !state.task(note.task))).toEqual([]);
  expect(tasks.flatMap((task) => task.blockedBy).filter((id) => !state.task(id))).toEqual([]);
  dependencyOrder(
    tasks.map(({ id }) => id),
    blockers,
    () => expect.unreachable("a cycle"),
  );
}

test("a forced undo of any earlier command keeps the graph's rules, and the log folds", () => {
  fc.assert(
    fc.property(commands, fc.infiniteStream(fc.nat()), (history, choices) => {
      const app = new Workstream();
      for (const command of history) {
        app.run(command);
        const choice = choices.next().value;
        app.write((plan) => choice % 2 && undo(plan, [app.ops[(choice >> 1) % app.ops.length]]));
        expectValid(app.state);
      }
      const folded = new Draft(EMPTY_STATE);
      for (const { changes, at } of app.ops)
        for (const each of changes) applyChange(folded, each, at);
      expect(contents(folded)).toEqual(contents(app.state));
    }),
    { numRuns: 400 },
  );
});

test.each([
  ["a deleted task", (plan, middle) => plan.remove(middle)],
  ["a removed edge", (plan, middle, first) => plan.unblock(middle, first)],
])("%s does not come back to close a cycle", (_, cut) => {
  const app = new Workstream();
  app.write((plan) => {
    plan.begin();
    const first = plan.add({ title: "first" });
    const middle = plan.add({ title: "middle", blockedBy: [first.id] });
    plan.add({ title: "last", blockedBy: [middle.id] });
  });
  const [first, middle, last] = allTasks(app.state);
  const op = app.write((plan) => cut(plan, middle, first));
  app.write((plan) => plan.block(first, last));

  app.write((plan) =>
    expect(undo(plan, [op])).toMatchObject([{ cause: "middle would be on a cycle" }]),
  );
  expectValid(app.state);
});

test("a teardown and its undo touch each task once, even under one that waits on all", () => {
  const app = new Workstream();
  app.write((plan) => {
    plan.begin();
    const parts = Array.from({ length: 50 }, (_, i) => plan.add({ title: `t${i}` }).id);
    plan.add({ title: "all", blockedBy: parts });
  });
  const edited = app.write(tearDown).changes.flatMap(({ before }) => before.dependents ?? []);
  expect(edited).toEqual([]);
});
