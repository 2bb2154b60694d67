import fc from "fast-check";
import { expect, test } from "vitest";
import { imported, NOW } from "../support/importing.ts";

const fromBeads = (issues) => imported(issues, { beads: true });
const edge = (type, to) => ({ type, depends_on_id: to });
const day = (n) => `2026-01-0${n}T00:00:00.000Z`;

test("an issue's prose becomes notes, with authors and times", () => {
  const { tasks, report } = fromBeads([
    {
      ...{ id: "bd-1.2", title: "Crash", status: "closed", priority: 0, issue_type: "bug" },
      ...{ description: "D", design: "S", acceptance_criteria: "A", notes: "N", close_reason: "R" },
      ...{ created_at: day(1), closed_at: day(3), updated_at: day(4), created_by: "author" },
      ...{ assignee: "fixer", labels: ["ui"], estimated_minutes: 240, due_at: day(9) },
      comments: [{ id: 1, issue_id: "bd-1.2", author: "reader", text: "C", created_at: day(2) }],
    },
  ]);

  expect(tasks).toMatchObject([
    { name: "bd-1.2", substate: "done", owner: "fixer", impact: 90, effortDays: 0.5 },
  ]);
  expect(tasks[0]).toMatchObject({ labels: ["ui"], createdAt: day(1), updatedAt: day(4) });
  expect(tasks[0].notes.map(Object.values)).toEqual([
    ["author", "D", day(1), "description"],
    ["author", "S", day(1), "design"],
    ["author", "A", day(1), "acceptance-criteria"],
    ["author", "N", day(1), "notes"],
    ["beads", "Type: bug", day(1), "beads"],
    ["reader", "C", day(2)],
    ["beads", "R", day(3), "close-reason"],
  ]);
  expect(report.leftOut).toEqual({ "field due_at": 1 });
});

test("what has no place is counted by kind", () => {
  const dependencies = [edge("blocks", "gone"), edge("blocks", "?"), edge("related", "b")];
  const { report, ready } = fromBeads([
    { id: "a", dependencies: [...dependencies, edge("blocks", "pin")] },
    { id: "b", dependencies: [edge("blocks", "b")] },
    { id: "gone", status: "tombstone" },
    { id: "pin", status: "pinned" },
    { _type: "memory", key: "k" },
  ]);

  expect(ready).toEqual(["a"]);
  expect(report.adapted).toEqual({ "parked for a cycle": 1, "parked for status pinned": 1 });
  expect(report.leftOut).toEqual({
    tombstones: 1,
    "records that are not issues": 1,
    "edges to tombstones": 1,
    "edges to nothing": 1,
    "edges to pinned issues": 1,
    "edges that close a cycle": 1,
    "related edges": 1,
  });
});

test("ids that are no names are made names, and edges follow them", () => {
  const { tasks, report } = fromBeads([
    { id: "BD-1" },
    { id: "bd-1" },
    { id: "My App/7", dependencies: [edge("Blocks", "BD-1")] },
  ]);

  expect(report.renamed).toEqual([
    { from: "BD-1", to: expect.stringMatching(/^bd-1-[0-9a-f]{8}$/) },
    { from: "My App/7", to: "my-app-7" },
  ]);
  expect(tasks[2].blockedBy).toEqual([report.renamed[0].to]);
});

test("a title that fits beads and not us is cut, and kept whole in a note", () => {
  const title = "語".repeat(500);
  const [task] = fromBeads([{ id: "a", title }]).tasks;
  expect(task.title).toMatch(/^語{300,}…$/);
  expect(task.notes[0].content).toBe(`Title: ${title}`);
});

test.each([
  [{ id: "a" }, "also that of line 1"],
  [{ id: "b", priority: 7 }, '"priority" must be 0 to 4'],
  [{ id: "b", dependencies: [{}] }, '"dependencies.depends_on_id" is missing'],
  [{ name: "b" }, "leave out --from beads"],
])("%j is refused by its line", (issue, cause) => {
  expect(() => fromBeads([{ id: "a" }, issue])).toThrow(new RegExp(`^Line 2: .*${cause}`));
});

/** Beads' rule, stated directly. */
function readyInBeads(issues) {
  const active = (issue) => issue && !["closed", "pinned", "tombstone"].includes(issue.status);
  const targets = (issue, ...types) =>
    issue.dependencies
      .filter(({ type }) => types.includes(type))
      .flatMap(({ depends_on_id }) => issues.filter(({ id }) => id === depends_on_id))
      .filter(({ status }) => status !== "tombstone");
  const held = (issue) =>
    issue.status === "deferred" ||
    Date.parse(issue.defer_until) > NOW ||
    (active(issue) && targets(issue, "blocks", "conditional-blocks").some(active));
  return issues
    .filter((each) => each.status === "open" && each.issue_type !== "gate")
    .filter((each) => !each.pinned && !each.ephemeral)
    .filter((each) => !held(each) && !targets(each, "parent-child").some(held))
    .map(({ id }) => id);
}

test("any backlog has the same issues ready here as in beads", () => {
  const mostly = (usual, ...others) =>
    fc.oneof({ arbitrary: fc.constant(usual), weight: 3 }, fc.constantFrom(...others));
  const others = ["closed", "blocked", "in_progress", "deferred", "pinned", "hooked", "tombstone"];
  const types = ["blocks", "conditional-blocks", "parent-child", "parent-child", "related"];
  const issue = fc.record({
    status: mostly("open", ...others, "custom"),
    issue_type: mostly("task", "epic", "bug", "gate"),
    pinned: mostly(false, null, true),
    ephemeral: mostly(false, null, true),
    defer_until: mostly(null, "2026-01-01", "2027-01-01"),
    dependencies: fc.array(
      fc.record({ type: fc.constantFrom(...types), depends_on_id: fc.nat(6).map(String) }),
      { maxLength: 3 },
    ),
  });
  fc.assert(
    fc.property(fc.array(issue, { minLength: 3, maxLength: 6 }), (records) => {
      const issues = records.map((record, id) => ({ ...record, id: `${id}` }));
      expect(fromBeads(issues).ready).toEqual(readyInBeads(issues));
    }),
    { numRuns: 1500 },
  );
});
