import { expect, test } from "vitest";
import { invert } from "../../src/model/change.ts";
import { claim, close, reopen } from "../../src/model/lifecycle.ts";
import { allTasks } from "../../src/model/queries.ts";
import { tearDown } from "../../src/model/teardown.ts";
import { MemoryFleet } from "../support/memory-fleet.ts";

const [THEM, US] = [0, 1];

const set = (name, fields) => (plan) => plan.update(plan.require(name), fields);
const add =
  (name, more = () => ({})) =>
  (plan) =>
    plan.add({ name, title: name, ...more(plan) });
const note = (name, content) => (plan) => plan.note(plan.require(name), { content });
const block = (name, by) => (plan) => plan.block(plan.require(name), plan.require(by));
const remove = (name) => (plan) => plan.remove(plan.require(name));
const take = (name) => (plan) => claim(plan, plan.require(name), { name: "w", clone: null });
const done = (name) => (plan) => close(plan, plan.require(name), { outcome: "done", work: null });
const open = (name) => (plan) => reopen(plan, plan.require(name));
const init = (plan) => plan.begin();
const undo = (plan, previous) => {
  for (const change of previous.map(invert).reverse()) plan.apply(change);
};

/** Two replicas that share the tasks `a` and `b`. */
async function pair() {
  const fleet = new MemoryFleet();
  const last = [];
  const write = (replica, ...edits) => {
    for (const edit of edits) {
      const apply = (plan) => {
        edit(plan, last[replica]);
        last[replica] = plan.changes;
      };
      fleet.write(replica, { intent: "test", anyLife: true, apply });
    }
  };
  const sync = async (...replicas) => {
    for (const replica of replicas) await fleet.sync(replica);
  };
  const outcome = () => {
    const state = fleet.state(US);
    const line = ({ id, name, title, impact, blockedBy, progress }) =>
      [
        name.replace(/-[0-9a-f]{6}$/, "-id"),
        title === name ? [] : `"${title}"`,
        impact === 50 ? [] : impact,
        progress.substate === "todo" ? [] : progress.substate,
        blockedBy.map((blocker) => `<${state.task(blocker).name}`),
        state.notes(id).map(({ content }) => `+${content}`),
      ]
        .flat()
        .join(" ");
    const tasks = state.workstream.life.status === "live" ? allTasks(state).map(line).sort() : null;
    return [tasks?.join(", ") ?? "torn down", state.conflicts().map(({ reason }) => reason)];
  };
  write(THEM, init, add("a"), add("b"));
  await sync(THEM, US);
  return { fleet, write, sync, outcome };
}

const afterA = (plan) => ({ blockedBy: [plan.require("a").id] });

test.for([
  ["another field", [set("a", { impact: 9 })], [set("a", { title: "x" })], 'a "x" 9, b'],
  ["a note", [note("a", "1")], [note("a", "2")], "a +1 +2, b"],
  ["the same value", [set("a", { impact: 9 })], [set("a", { impact: 9 })], "a 9, b"],
  ["the same close", [done("a")], [done("a"), open("a"), take("a")], "a active, b"],
  ["another value", [set("a", { impact: 9 })], [set("a", { impact: 7 })], "a 9, b", "it is 9"],
  ["a claim by the same name", [take("a")], [take("a")], "a active, b", "w owns it"],
  ["the same name", [add("c")], [add("c"), note("c", "ours")], 'a, b, c, c-id "c" +ours', "name c"],
  [
    "a name, then our rename",
    [add("c")],
    [add("c"), set("c", { name: "d" })],
    'a, b, c, d "c"',
    "name c",
  ],
  ["a name, then our delete", [add("c")], [add("c"), remove("c")], "a, b, c", "name c"],
  ["a cycle", [block("a", "b")], [block("b", "a")], "a <b, b", "would make a cycle"],
  ["a deleted blocker", [remove("a")], [block("b", "a")], "b", "the blocker was deleted"],
  [
    "a new task's deleted blocker",
    [remove("a")],
    [add("c", afterA)],
    "b, c",
    "blocker was deleted",
  ],
  ["their delete", [remove("a")], [note("a", "late")], "b", "a: the new note"],
  ["their teardown", [tearDown], [add("c")], "torn down", "torn down"],
  ["their teardown and init", [tearDown, init], [add("c")], "", "torn down"],
  ["their teardown, undone", [tearDown, undo], [note("a", "1")], "a +1, b"],
  [
    "(delete) an unseen field",
    [set("a", { impact: 9 })],
    [remove("a")],
    "a 9, b",
    "delete did not",
  ],
  ["(delete) an unseen note", [note("a", "1")], [remove("a")], "a +1, b", "delete did not"],
  ["(delete) an unseen blocker", [block("a", "b")], [remove("a")], "a <b, b", "delete did not"],
  ["(delete) an unseen dependent", [block("b", "a")], [remove("a")], "a, b <a", "delete did not"],
  ["(delete) their delete", [remove("a")], [remove("a")], "b"],
  ["(teardown) an unseen task", [add("c")], [tearDown], "a, b, c", "teardown did not"],
  ["(teardown) an unseen note", [note("b", "1")], [tearDown], "a, b +1", "teardown did not"],
  ["(teardown) less than we saw", [remove("a")], [tearDown], "torn down"],
  [
    "(teardown, init) an unseen task",
    [add("c")],
    [tearDown, init, add("d")],
    "a, b, c, d",
    "teardown",
  ],
  ["(teardown) their next life", [tearDown, init], [tearDown], "", "made again"],
  ["(undo) another change", [note("b", "1")], [remove("a"), undo], "a, b +1"],
  ["(undo) their own delete", [remove("a")], [remove("a"), undo], "b", "another clone too"],
])("our change meets %s", async ([, theirs, ours, tasks, ...reasons]) => {
  const { write, sync, outcome } = await pair();
  write(THEM, ...theirs);
  write(US, ...ours);

  await sync(THEM, US);

  expect(outcome()).toEqual([tasks, reasons.map((reason) => expect.stringContaining(reason))]);
});

test("an undo of a teardown does not undo theirs", async () => {
  const { write, sync, outcome } = await pair();
  write(THEM, tearDown);
  write(US, tearDown, undo);

  await sync(THEM, US);

  expect(outcome()[0]).toBe("torn down");
});

test("a task that they restored and deleted again stays deleted, however often we merge", async () => {
  const { fleet, write, sync, outcome } = await pair();
  write(US, remove("a"));
  const deletion = fleet.commits.get(fleet.tips[US]).op.changes;
  await sync(US, THEM);
  write(THEM, (plan) => undo(plan, deletion), remove("a"));
  write(US, undo);

  await sync(THEM);
  await fleet.sync(US, "lostPush");
  write(THEM, note("b", "1"));
  await sync(THEM, US);

  expect(outcome()).toEqual(["b +1", [expect.stringContaining("another clone too")]]);
});

test("merging again after a lost push keeps the name, later edits and the acknowledgement", async () => {
  const { fleet, write, sync, outcome } = await pair();
  write(THEM, add("c"));
  write(US, add("c"));
  await sync(THEM);
  await fleet.sync(US, "lostPush");
  const [conflict] = fleet.state(US).conflicts();
  write(US, set(conflict.task, { impact: 9 }), (plan) =>
    plan.apply({ kind: "conflict", id: conflict.id, before: conflict, after: null }),
  );
  write(THEM, note("b", "1"));

  await sync(THEM, US);

  expect(outcome()).toEqual(['a, b +1, c, c-id "c" 9', []]);
  expect(fleet.state(US).idOf(conflict.task)).toBe(conflict.change.id);
});
