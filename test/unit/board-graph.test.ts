import fc from "fast-check";
import { expect, test } from "vitest";
import { CARD, groupsOf, pack } from "../../src/board/page/layout.ts";
import { criticalPath } from "../../src/model/critical-path.ts";
import { Draft } from "../../src/model/draft.ts";
import { DRAWN, frontOf, surroundingsOf } from "../../src/model/fold.ts";
import { taskNames } from "../../src/model/queries.ts";
import { EMPTY_STATE } from "../../src/model/state.ts";
import { range } from "../support/world.mjs";

function stateOf(rows) {
  const state = new Draft(EMPTY_STATE);
  rows.forEach(({ effortDays = 1, substate = "todo", after = [] }, i) => {
    const blockedBy = [...new Set(after.filter((j) => j < i).map((j) => `t${j}`))];
    const progress = { substate, owner: null, work: null, landed: null };
    state.putTask({
      id: `t${i}`,
      name: `t${i}`,
      impact: 50,
      effortDays,
      blockedBy,
      progress,
      createdAt: i,
    });
  });
  return state;
}

const names = (tasks) => tasks.map(({ name }) => name);
const plans = fc.array(
  fc.record({
    effortDays: fc.integer({ min: 1, max: 5 }),
    substate: fc.constantFrom("todo", "todo", "active", "done"),
    after: fc.array(fc.nat(9), { maxLength: 3 }),
  }),
  { maxLength: 10, size: "max" },
);

test("the critical path is as long as the longest of all unfinished chains", () => {
  fc.assert(
    fc.property(plans, (rows) => {
      const state = stateOf(rows);
      const open = (ids) => ids.filter((id) => state.task(id).progress.substate !== "done");
      const chainsTo = (id) => [
        [id],
        ...open(state.task(id).blockedBy)
          .flatMap(chainsTo)
          .map((chain) => [...chain, id]),
      ];
      const chains = open(taskNames(state))
        .flatMap(chainsTo)
        .filter(({ length }) => length > 1);
      const daysOf = (ids) => ids.reduce((sum, id) => sum + state.task(id).effortDays, 0);

      const { ids, days } = criticalPath(state);

      expect(days).toBe(Math.max(0, ...chains.map(daysOf)));
      expect(daysOf(ids)).toBe(days);
      expect([[], ...chains]).toContainEqual(ids);
    }),
  );
});

test("a long chain folds to where the work is, or to the task that is asked for", () => {
  const substateAt = (i) => (i < 3000 ? "done" : i === 3000 ? "active" : "todo");
  const state = stateOf(
    range(10_000).map((i) => ({ substate: substateAt(i), after: i ? [i - 1] : [] })),
  );
  const { ids } = criticalPath(state);

  expect(ids).toHaveLength(7000);
  expect(names(frontOf(state, ids))).toEqual(range(DRAWN).map((i) => `t${3000 + i}`));
  const around = names(surroundingsOf(state, state.task("t50")));
  expect(around).toHaveLength(DRAWN);
  expect(around).toEqual(expect.arrayContaining(["t40", "t50", "t60"]));
});

test("no two cards overlap, and every edge runs to the right", () => {
  fc.assert(
    fc.property(plans, fc.nat(2000), (rows, room) => {
      const links = rows.flatMap((_, i) =>
        stateOf(rows)
          .task(`t${i}`)
          .blockedBy.map((from) => ({ from, to: `t${i}` })),
      );
      const { groups } = pack(
        groupsOf(
          rows.map((_, i) => `t${i}`),
          links,
        ),
        room,
      );
      const cards = groups.flatMap(({ x, y, cards }) =>
        cards.map((card) => ({ ...card, x: x + card.x, y: y + card.y })),
      );
      const xOf = (name) => cards.find((card) => card.name === name).x;
      const touching = (a) =>
        cards.filter((b) => Math.abs(a.x - b.x) < CARD.width && Math.abs(a.y - b.y) < CARD.height);

      expect(cards.flatMap(touching)).toHaveLength(rows.length);
      expect(links.filter(({ from, to }) => xOf(from) >= xOf(to))).toEqual([]);
    }),
    { numRuns: 30 },
  );
});

test("a thicket of edges is thinned to those that no longer path implies", () => {
  const all = ["constructor", ...range(DRAWN - 1).map((i) => `t${i}`)];
  const links = all.flatMap((to, i) => all.slice(0, i).map((from) => ({ from, to })));

  const [{ lines }] = groupsOf(all, links);

  expect(lines.map(({ from, to }) => [from, to])).toEqual(
    all.slice(1).map((to, i) => [all[i], to]),
  );
});
