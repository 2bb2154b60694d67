import { expect, test } from "vitest";
import { imported, jsonLines } from "../support/importing.ts";

const PLAN = [
  { name: "cache", title: 'Cache [a], {b} and "c"', blockedBy: ["parser"] },
  { name: "parser", notes: ["One\r\ntwo"] },
];
const names = ({ tasks }) => tasks.map(({ name }) => name);

test.each([
  ["CRLF and blank lines", `\r\n${jsonLines(PLAN).replaceAll("\n", "\r\n \r\n")}`],
  ["an array", JSON.stringify(PLAN)],
  ["an indented array", JSON.stringify(PLAN, null, 2)],
  ["a list document", JSON.stringify({ items: PLAN, count: 2, total: 2 })],
  [
    "a list document with an item a line",
    `{"items": [\n${PLAN.map((each) => JSON.stringify(each)).join(",\n")}]}`,
  ],
  ["an indented list document", JSON.stringify({ items: PLAN }, null, "\t")],
])("a file with %s reads as clean JSON Lines do", (_, text) => {
  expect(imported(text).tasks).toEqual(imported(PLAN).tasks);
});

test("tasks keep the file's order, though blockers are made first", () => {
  expect(names(imported(PLAN))).toEqual(["cache", "parser"]);
});

test.each([
  ['{"name": "b",}', "Bad JSON"],
  ['{"name": b}', "Bad JSON"],
  ["<<<<<<< HEAD", "conflict marker"],
  ["7", "must be an object"],
  ["{}", 'needs "name" or "title"'],
  ['{"name": "a"}', "a is also that of line 1"],
  ['{"name": "../b"}', "not a valid task name"],
  ['{"title": " "}', "title is empty"],
  ['{"name": "b", "impact": "high"}', '"impact" must be a number; got "high"'],
  ['{"name": "b", "impact": 0}', "from 1 to 100"],
  ['{"name": "b", "effortDays": 1e999}', "Effort must be"],
  ['{"name": "b", "labels": [1]}', "list of texts"],
  ['{"name": "b", "status": "OPEN", "substate": "done"}', "goes with status CLOSED"],
  ['{"name": "b", "blockedBy": ["x"]}', '"x", which is in neither'],
  ['{"name": "b", "reviews": "b"}', "b -> b"],
  ['{"name": "b", "commits": ["--all"]}', "full commit ids"],
  ['{"name": "b", "landed": "HEAD"}', "a full commit id"],
  ['{"name": "b", "createdAt": "1969-12-31"}', "from 1970 on"],
  ['{"name": "b", "createdAt": "2026-02-30"}', "from 1970 on"],
  ['{"name": "b", "createdAt": "01/02/2026"}', "from 1970 on"],
  ['{"name": "b", "notes": [{"author": "me"}]}', '"notes.content" is missing'],
  ['{"id": "b", "title": "B", "issue_type": "bug"}', "--from beads"],
])("%s is refused by its line", (line, cause) => {
  const run = () => imported(`{"name": "a"}\n\n${line}\n{"name": "z"}`);
  expect(run).toThrow(/^Line 3: /);
  expect(run).toThrow(cause);
});

test("limits count bytes", () => {
  expect(() => imported([{ title: "é".repeat(513) }])).toThrow(/^Line 1: .* 1 KB/);
  expect(() => imported([{ name: "a", notes: ["x".repeat(2 ** 20 + 1)] }])).toThrow("1 MB");
});

test("in an array, a bad record is named by item and line", () => {
  const text = JSON.stringify([...PLAN, { impact: 5 }], null, 2);
  expect(() => imported(text)).toThrow(/^Item 3 \(line 15\): /);
  expect(() => imported('[\n{"name": "a"},\n{"name": b},\n{}\n]')).toThrow(/^Line 3: Bad JSON/);
  expect(() => imported('[\n{"name": "a"}\n{"name": "b"}\n]')).toThrow(/^Line 3: Bad JSON/);
});

test("a cycle is refused with its path", () => {
  const ring = ["ab", "bc", "ca"].map(([name, next]) => ({ name, blockedBy: [next] }));
  expect(() => imported(ring)).toThrow("a -> b -> c -> a");
});

test("a time means the same in any zone", () => {
  const times = ["2026-01-31T01:30:00.000999-08:00", "2026-01-31 09:30", "2026-01-31T10:30+0100"];
  const { tasks } = imported(times.map((createdAt) => ({ title: "T", createdAt })));
  expect(tasks.map((task) => task.createdAt)).toEqual(times.map(() => "2026-01-31T09:30:00.000Z"));
});

test("unknown fields are counted", () => {
  const { report } = imported([
    { name: "a", due: "May", roi: 1, notes: [{ content: "x", mood: 1 }] },
    { name: "b", due: "June" },
  ]);
  expect(report.leftOut).toEqual({ "field due": 2, "field notes.mood": 1 });
});

test("a list that was cut short says so in the report", () => {
  const { report } = imported(JSON.stringify({ items: PLAN, count: 2, total: 5 }));
  expect(report.leftOut).toEqual({ "tasks that the list was cut short of": 3 });
});

test("records with only a title import once, even if titles repeat or their slug is taken", () => {
  const file = [{ title: "Fix it" }, { title: "Fix it" }, { name: "fix-it-2", title: "Fix it" }];
  const first = imported(file, { onto: imported([{ name: "fix-it", title: "Another" }]) });
  const again = imported(file, { onto: first });

  expect(names(first)).toEqual(["fix-it", "fix-it-3", "fix-it-4", "fix-it-2"]);
  expect(again.plan.changes).toEqual([]);
  expect(again.report).toMatchObject({ unchanged: 3, skipped: [] });
});

test("the fields of mu's task list are understood", () => {
  const row = { name: "a", workstreamName: "auth", status: "IN_PROGRESS", ownerName: "w1", roi: 2 };
  const { tasks, report } = imported([row]);
  expect(tasks).toMatchObject([{ workstream: "app", substate: "active", owner: "w1" }]);
  expect(report.leftOut).toEqual({});
});
