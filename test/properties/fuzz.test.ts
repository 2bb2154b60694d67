import { runInThisContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTree, serializeTree } from "../../src/git/tree.ts";
import { applyChange } from "../../src/model/change.ts";
import { Draft } from "../../src/model/draft.ts";
import { MuError } from "../../src/model/errors.ts";
import { claim, close } from "../../src/model/lifecycle.ts";
import { Plan } from "../../src/model/plan.ts";
import { allTasks } from "../../src/model/queries.ts";
import { tearDown } from "../../src/model/teardown.ts";
import { undo } from "../../src/model/undo.ts";
import { decode, encode } from "../../src/store/cbor.ts";
import { parseGateRecord } from "../../src/store/gate-records.ts";
import { parseRecord } from "../../src/store/records.ts";
import { SCHEMAS } from "../../src/store/schema.ts";
import { imported, jsonLines } from "../support/importing.ts";

const OPTIONS = {
  seed: Number(process.env.MU_TEST_SEED ?? 1),
  numRuns: Number(process.env.MU_TEST_RUNS ?? 700),
  endOnFailure: true,
};
/** Far past any honest run, on any machine. Only a VM's timeout can stop a loop that never yields. */
const HANG_MS = 20_000;

/** The action's result, or undefined for a refusal. Anything else that it throws is a crash. */
function survive(action) {
  globalThis.fuzzed = action;
  try {
    return runInThisContext("fuzzed()", { timeout: HANG_MS });
  } catch (error) {
    if (error instanceof MuError) return undefined;
    throw error;
  }
}

const TASKS = [
  { name: "a", title: "First", impact: 80, effortDays: 0.5, files: ["src/**"], notes: ["why"] },
  { name: "b", blockedBy: ["a"], reviews: "a", status: "IN_PROGRESS", owner: "ann", labels: ["x"] },
  { title: "Third", createdAt: "2026-01-02T03:04:05Z", notes: [{ content: "é", author: "bob" }] },
];
const BEADS = [
  { id: "bd-1", title: "Epic", status: "open", priority: 1, issue_type: "epic", labels: ["x"] },
  {
    id: "bd-1.1",
    title: "Child",
    description: "text",
    status: "closed",
    created_at: "2026-01-02T03:04:05.123456-08:00",
    estimated_minutes: 30,
    comments: [{ author: "ann", text: "hello" }],
    dependencies: [{ issue_id: "bd-1.1", depends_on_id: "bd-1", type: "parent-child" }],
  },
];

/** One valid record of each kind. The op holds every kind of change. */
function samples() {
  const { plan } = imported(TASKS);
  const [a, b, third] = ["a", "b", "third"].map((name) => plan.require(name));
  const head = "1".repeat(40);
  plan.begin();
  plan.block(third, b);
  plan.note(a, { content: "more" });
  const claimed = claim(plan, a, { name: "bob", clone: plan.op.clone });
  close(plan, claimed, {
    outcome: "done",
    work: { base: head, head, commits: [head], builtOn: [], author: "bob" },
  });
  const { id, at } = plan.op;
  const lost = {
    id,
    at,
    reason: "r",
    task: "a",
    intent: "i",
    actor: "me",
    change: plan.changes[0],
  };
  plan.apply({ kind: "conflict", id, before: null, after: lost });
  plan.apply({ kind: "setting", id: "workers", before: null, after: 2 });
  const [state, { workstream }, tasks] = [
    new Draft(plan.state.base, plan.state.delta()),
    plan.state,
    allTasks(plan.state),
  ];
  tearDown(plan);
  const op = {
    ...plan.op,
    intent: "i",
    generation: 1,
    count: 1,
    summary: "s",
    changes: plan.changes,
  };
  const notes = state.notes(a.id);
  const records = {
    format: { version: 1 },
    op,
    changes: plan.changes,
    workstream,
    conflicts: [lost],
    tasks,
    notes,
  };
  return { state, op, records };
}

/** Bytes that begin a tag, a huge length or an endless item in CBOR, or that JSON gives meaning to. */
const SHARP = [
  0x5b, 0x7b, 0x7f, 0x9a, 0x9b, 0x9f, 0xba, 0xbb, 0xbf, 0xc2, 0xd8, 0xd9, 0xf7, 0xff, 0, 0x22, 0x5c,
  0x0a,
];
const byteEdits = fc.array(
  fc.tuple(
    fc.nat(),
    fc.nat(3),
    fc.array(fc.oneof(fc.constantFrom(...SHARP), fc.nat(255)), { maxLength: 5 }),
  ),
  { minLength: 1, maxLength: 3 },
);

function withBytes(original, edits) {
  const bytes = [...Buffer.from(original)];
  for (const [at, removed, added] of edits) bytes.splice(at % bytes.length, removed, ...added);
  return Buffer.from(bytes);
}

const ODD = [
  "__proto__",
  "constructor",
  "",
  "a",
  "task",
  "field",
  "bd-1",
  "\0",
  "../x",
  1e308,
  -1,
  2 ** 53,
];
const valueEdits = fc.array(
  fc.tuple(
    fc.nat(),
    fc.oneof(fc.constantFrom(undefined, null, ...ODD), fc.jsonValue({ maxDepth: 2 })),
  ),
  { minLength: 1, maxLength: 2 },
);

/** Replaces values at any depth, which gets past the syntax to the rules behind it. */
function withValues(original, edits) {
  const copy = { root: JSON.parse(JSON.stringify(original)) };
  const slots = (value) =>
    Object.keys(typeof value === "object" && value ? value : {}).flatMap((key) => [
      [value, key],
      ...slots(value[key]),
    ]);
  for (const [at, value] of edits) {
    const all = slots(copy);
    const [holder, key] = all[at % all.length];
    holder[key] = value ?? (Array.isArray(holder) || holder === copy ? null : value);
  }
  return copy.root;
}

const { state, op, records } = samples();
const kinds = fc.constantFrom(...Object.keys(records));

/** Whatever the decoder lets in must be safe to store again, to apply and to undo. */
function decodeAndUse(kind, bytes) {
  const record = parseRecord(bytes, SCHEMAS[kind], kind);
  decode(encode(record));
  const changes = { op: record.changes, changes: record }[kind] ?? [];
  const draft = new Draft(state);
  for (const change of changes) applyChange(draft, change, 1);
  undo(new Plan("app", state, op), [{ ...op, changes }]);
  return true;
}

test("the samples are valid, so that edits to them reach every rule", () => {
  for (const [kind, record] of Object.entries(records))
    expect(decodeAndUse(kind, encode(record))).toBe(true);
  expect(imported(BEADS, { beads: true }).tasks).toHaveLength(2);
});

test("a stored record with any bytes changed is refused or usable", () => {
  const property = fc.property(kinds, byteEdits, (kind, edits) => {
    const bytes = withBytes(encode(records[kind]), edits);
    survive(() => decodeAndUse(kind, bytes));
    expect(survive(() => parseGateRecord("path", bytes))).toBeNull();
  });
  fc.assert(property, OPTIONS);
});

test("a stored record with any values changed is refused or usable", () => {
  const property = fc.property(kinds, valueEdits, (kind, edits) => {
    const bytes = encode(withValues(records[kind], edits));
    survive(() => decodeAndUse(kind, bytes));
  });
  fc.assert(property, OPTIONS);
});

test.each([
  ["a list that claims four billion items", "9affffffff"],
  ["a list that claims a hundred million", "9a05f5e100"],
  ["a map that claims four billion", "baffffffff"],
  ["a list with no end", "9f01"],
  ["a map with no end", "bf616101"],
  ["100,000 lists, each in the last", "81".repeat(100_000)],
  ["a list that holds itself", "d81c81d81d00"],
  ["a list that holds itself twice", "d81c82d81d00d81d00"],
  [
    "shared lists that double 40 times",
    `9829d81c80${Array.from({ length: 40 }, (_, i) => `d81c82${`d81d18${i.toString(16).padStart(2, "0")}`.repeat(2)}`).join("")}`,
  ],
  ["a huge number", `c25a00100000${"ff".repeat(2 ** 20)}`],
])("%s is refused", (_, hex) => {
  expect(survive(() => decodeAndUse("changes", Buffer.from(hex, "hex")))).toBeUndefined();
});

test("a tree with any bytes changed is refused or read", () => {
  const entry = { mode: "100644", oid: "ab".repeat(20) };
  const tree = serializeTree(new Map(["format", "op", "tasks"].map((name) => [name, entry])));
  fc.assert(
    fc.property(byteEdits, (edits) => void survive(() => parseTree(withBytes(tree, edits), 20))),
    OPTIONS,
  );
});

test.each([
  ["our own", TASKS, false],
  ["a beads", BEADS, true],
])(
  "%s import file with anything changed is refused, or gives valid records",
  (_, sample, beads) => {
    const files = fc.oneof(
      valueEdits.map((edits) => jsonLines([withValues(sample, edits)].flat())),
      byteEdits.map((edits) => withBytes(jsonLines(sample), edits).toString()),
      byteEdits.map((edits) => withBytes(JSON.stringify(sample, null, 1), edits).toString()),
    );
    const property = fc.property(files, (file) => {
      const result = survive(() => imported(file, { beads }));
      if (result) parseRecord(encode(result.plan.changes), SCHEMAS.changes, "The import");
    });
    fc.assert(property, OPTIONS);
  },
);
