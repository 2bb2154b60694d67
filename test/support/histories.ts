// Random histories for a fleet of replicas, and what must hold after any of them.
import { deepStrictEqual, ok, strictEqual } from "node:assert";
import fc from "fast-check";
import { applyChange, invert, wholeTask } from "../../src/model/change.ts";
import { dependencyOrder } from "../../src/model/cycles.ts";
import { Draft } from "../../src/model/draft.ts";
import { equal } from "../../src/model/equal.ts";
import { conflictError, MuError } from "../../src/model/errors.ts";
import { claim, close, reopen } from "../../src/model/lifecycle.ts";
import { allTasks } from "../../src/model/queries.ts";
import { EMPTY_STATE } from "../../src/model/state.ts";
import { tearDown } from "../../src/model/teardown.ts";
import { GitFleet } from "./git-fleet.ts";
import { MemoryFleet } from "./memory-fleet.ts";

const WEIGHTS = {
  add: 8,
  note: 6,
  retitle: 3,
  rename: 2,
  block: 6,
  unblock: 1,
  delete: 3,
  claim: 5,
  claimOffline: 2,
  close: 2,
  reopen: 2,
  undo: 4,
  ack: 1,
  teardown: 1,
  init: 2,
  sync: 9,
  lostPush: 3,
  lostAnswer: 2,
  crash: 2,
  wipe: 1,
};

const action = fc.record({
  kind: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([kind, n]) => Array(n).fill(kind))),
  replica: fc.nat(59),
  a: fc.nat(59),
  b: fc.nat(59),
});

const histories = (length) =>
  fc.record({
    size: fc.integer({ min: 3, max: 5 }),
    actions: fc.array(action, { maxLength: length, size: "max" }),
  });

/** `MU_TEST_RUNS` multiplies the number of histories, and `MU_TEST_SEED` picks others. */
export const runs = (usual, seed = 1) => ({
  numRuns: Math.ceil(usual * Number(process.env.MU_TEST_RUNS ?? 1)),
  seed: Number(process.env.MU_TEST_SEED ?? seed),
});

/** `look` gets each history's final chain of ops. */
export const playInMemory = (look = (_chain) => {}) =>
  fc.asyncProperty(histories(120), async (history) => look(await play(new MemoryFleet(), history)));

export const playOnGit = () =>
  fc.asyncProperty(histories(60), async (history) => {
    const fleet = await GitFleet.create(history.size);
    await play(fleet, history).finally(() => fleet.close());
  });

const refuse = () => {
  throw conflictError("unfit", "This action does not fit the state.");
};

/** What a change would overwrite. */
function present(state, change) {
  const task = change.id && state.task(change.id);
  if (change.kind === "task") return task ? wholeTask(state, task) : null;
  if (change.kind === "field") return task?.[change.field];
  if (change.kind === "edge") return task?.blockedBy.includes(change.blocker);
  if (change.kind === "life") return state.workstream.life;
  if (change.kind === "conflict")
    return state.conflicts().find(({ id }) => id === change.id) ?? null;
  const notes = state.notes((change.after ?? change.before).task);
  return notes.find(({ id }) => id === change.id) ?? null;
}

function brokenRule(state) {
  const tasks = allTasks(state);
  if (tasks.length > 0 && state.workstream.life?.status !== "live") return "tasks without a life";
  if (new Set(tasks.map(({ name }) => name)).size < tasks.length) return "a name twice";
  if (tasks.some(({ blockedBy }) => blockedBy.some((id) => !state.task(id)))) return "a loose edge";
  let cycle = false;
  dependencyOrder(
    tasks.map(({ id }) => id),
    (id) => state.task(id).blockedBy,
    () => {
      cycle = true;
    },
  );
  return cycle ? "a cycle" : undefined;
}

function undo(plan, op = refuse()) {
  for (const change of op.changes.map(invert).reverse()) {
    const isIdle = plan.state.workstream.life?.status !== "live";
    if (isIdle && !["life", "conflict"].includes(change.kind)) refuse();
    if (change.kind === "note" && !plan.state.task((change.after ?? change.before).task)) refuse();
    if (!equal(present(plan.state, change), change.before)) refuse();
    const { blockedBy = [] } = change.after?.task ?? {};
    const ends = [...blockedBy, ...(change.after?.dependents ?? []), change.blocker ?? []].flat();
    if (ends.some((id) => !plan.state.task(id))) refuse();
    plan.apply(change);
  }
  if (brokenRule(plan.state)) refuse();
}

/** Few names and few tasks, so that replicas collide. */
function editFor({ kind, a, b }, replica, ownOps) {
  const pick = (plan, n) => allTasks(plan.state).at(n % allTasks(plan.state).length) ?? refuse();
  const take = (plan) => claim(plan, pick(plan, a), { name: "worker", clone: plan.op.clone });
  const apply = {
    add: (plan) =>
      plan.add({
        name: `t${a % 6}`,
        title: "A task",
        blockedBy: b % 3 === 0 ? [pick(plan, b / 3).id] : [],
        notes: b % 4 === 0 ? [{ content: "A first note" }] : [],
      }),
    note: (plan) => plan.note(pick(plan, a), { content: `From ${replica}` }),
    retitle: (plan) => plan.update(pick(plan, a), { title: `Title ${b % 3}` }),
    rename: (plan) => plan.update(pick(plan, a), { name: `t${b % 6}` }),
    block: (plan) => plan.block(pick(plan, a), pick(plan, b)),
    unblock: (plan) => plan.unblock(pick(plan, a), pick(plan, b)),
    delete: (plan) => plan.remove(pick(plan, a)),
    claim: take,
    claimOffline: take,
    close: (plan) => close(plan, pick(plan, a), { outcome: "done", work: null }),
    reopen: (plan) => reopen(plan, pick(plan, a)),
    undo: (plan) => undo(plan, ownOps.at(-1 - (a % 3))),
    ack(plan) {
      for (const before of plan.state.conflicts()) {
        plan.apply({ kind: "conflict", id: before.id, before, after: null });
      }
    },
    teardown: tearDown,
    init: (plan) => plan.begin(),
  }[kind];
  return {
    intent: kind,
    anyLife: ["init", "undo", "ack"].includes(kind),
    apply(plan) {
      apply(plan);
      return { id: plan.op.id, changes: plan.changes };
    },
  };
}

const contents = (state) => ({
  workstream: state.workstream,
  conflicts: state.conflicts(),
  tasks: allTasks(state).map((task) => wholeTask(state, task)),
});

const notesIn = (kind, value) => (kind === "note" ? [value ?? []].flat() : (value?.notes ?? []));

/**
 * Plays a history on a fleet, syncs it to rest, and checks the outcome. A fleet has `write`,
 * `claim`, `sync` (with a fault), `wipe`, `state` and `chain` (first-parent ops, oldest first; the
 * remote's for no replica).
 */
async function play(fleet, { size, actions }) {
  const written = Array.from({ length: size }, () => []);
  let confirmed = [];
  let published = [];
  const attempt = async (how, replica, action) => {
    try {
      const op = await fleet[how](replica, editFor(action, replica, written[replica]));
      if (op.changes.length > 0) written[replica].push(op);
      if (how === "claim") confirmed.push(op.id);
    } catch (error) {
      if (!(error instanceof MuError) || ![3, 4].includes(error.exitCode)) throw error;
    }
  };

  for (const replica of written.keys()) await attempt("write", replica, { kind: "init" });
  for (const action of actions) {
    const { kind } = action;
    const replica = action.replica % size;
    if (kind === "wipe") {
      await fleet.wipe();
      [confirmed, published] = [[], []];
    } else if (["sync", "lostPush", "lostAnswer", "crash"].includes(kind)) {
      await fleet.sync(replica, kind, action.a);
      const chain = (await fleet.chain()).map(({ id }) => id);
      deepStrictEqual(chain.slice(0, published.length), published, "the remote's chain only grows");
      published = chain;
    } else {
      await attempt(kind === "claim" ? "claim" : "write", replica, action);
    }
    strictEqual(brokenRule(await fleet.state(replica)), undefined);
  }
  for (const replica of [...written.keys(), ...written.keys()]) await fleet.sync(replica, "sync");

  const state = await fleet.state(0);
  strictEqual(brokenRule(state), undefined);
  for (const replica of written.keys()) {
    deepStrictEqual(contents(await fleet.state(replica)), contents(state), "replicas converge");
  }
  const chain = await fleet.chain();
  checkFold(chain, state);
  checkNotes(written.flat(), chain, state);
  checkOwners(confirmed, chain);
  return chain;
}

function checkFold(chain, state) {
  const folded = new Draft(EMPTY_STATE);
  for (const { at, changes } of chain) {
    for (const change of changes) {
      ok(equal(present(folded, change), change.before), "each change records what it replaced");
      applyChange(folded, change, at);
    }
  }
  deepStrictEqual(contents(folded), contents(state), "folding the chain gives the state");
}

/** A note is on its task, in a conflict record, or was removed by someone who could see it. */
function checkNotes(ops, chain, state) {
  const changes = ops.flatMap((op) => op.changes);
  const lost = chain
    .flatMap((op) => op.changes)
    .flatMap(({ kind, after }) => (kind === "conflict" && after ? after.change : []));
  const accountedFor = [
    ...allTasks(state).flatMap(({ id }) => state.notes(id)),
    ...lost.flatMap(({ kind, after }) => notesIn(kind, after)),
    ...changes.flatMap(({ kind, before }) => notesIn(kind, before)),
  ].map(({ id }) => id);
  for (const { id } of changes.flatMap(({ kind, after }) => notesIn(kind, after))) {
    ok(accountedFor.includes(id), `note ${id} is not lost`);
  }
}

/** A confirmed claim stands on the chain itself, and no claim ever replaces another. */
function checkOwners(confirmed, chain) {
  for (const id of confirmed) {
    ok(
      chain.some((op) => op.id === id),
      "a confirmed claim is never merged again",
    );
  }
  for (const { field, before, after } of chain.flatMap((op) => op.changes)) {
    if (field !== "progress") continue;
    ok(before.substate !== "active" || after.substate !== "active", "a task has one owner");
  }
}
