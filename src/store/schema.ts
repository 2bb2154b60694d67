import * as v from "valibot";
import type { Change } from "../model/change.ts";
import { LIMITS } from "../model/limits.ts";
import { NAME, OID, TASK_NAME } from "../model/names.ts";
import { SUBSTATES } from "../model/task.ts";

// What format 1 allows. Every record may carry fields beyond these.

export const id = v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/));
export const oid = v.pipe(v.string(), v.regex(OID));
export const time = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(8.64e15));
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const text = (limit: number) => v.pipe(v.string(), v.maxLength(limit));
const line = text(4096);
/** A character is three bytes at most, so most text needs no measuring. */
const prose = (bytes: number) =>
  v.pipe(
    v.string(),
    v.check(
      (value) => value.length * 3 <= bytes || Buffer.byteLength(value) <= bytes,
      `it is over the limit of ${bytes} bytes`,
    ),
  );

const progress = v.object({
  substate: v.picklist(SUBSTATES),
  owner: v.nullable(
    v.object({
      name: v.string(),
      clone: v.nullable(id),
      workstream: v.optional(v.pipe(v.string(), v.regex(NAME))),
    }),
  ),
  work: v.nullable(
    v.object({
      base: oid,
      head: oid,
      commits: v.array(oid),
      builtOn: v.array(v.object({ task: id, head: oid })),
      author: v.string(),
    }),
  ),
  judged: v.nullable(oid),
  verdictOn: v.optional(v.object({ base: oid, head: oid })),
  branch: v.nullable(v.pipe(line, v.regex(/^[^-+\s:][^\s:]*$/))),
  landed: v.nullable(oid),
  imported: v.optional(v.object({ commits: v.array(oid), landed: v.nullable(oid) })),
  stamp: id,
  since: time,
});

const taskFields = {
  name: v.pipe(v.string(), v.regex(TASK_NAME)),
  title: prose(LIMITS.title),
  impact: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(100)),
  effortDays: v.pipe(v.number(), v.gtValue(0), v.finite()),
  files: v.array(v.string()),
  labels: v.array(v.string()),
  reviews: v.nullable(id),
  umbrella: v.boolean(),
  progress,
};

const task = v.object({
  id,
  ...taskFields,
  blockedBy: v.array(id),
  createdAt: time,
  updatedAt: time,
});

const note = v.object({
  id,
  task: id,
  author: v.string(),
  content: prose(LIMITS.note),
  kind: v.optional(v.string()),
  createdAt: time,
});

const life = v.object({
  generation: count,
  status: v.picklist(["live", "torn-down"]),
  since: time,
  group: id,
});

const setting = v.union([v.string(), v.number(), v.boolean()]);

const conflict: v.GenericSchema = v.object({
  id: line,
  reason: line,
  task: v.nullable(taskFields.name),
  intent: line,
  actor: v.string(),
  at: time,
  change: v.lazy((value) => changeSchema(value)),
});

const swap = (value: v.GenericSchema, target: v.ObjectEntries = { id }) =>
  v.object({ ...target, before: value, after: value, at: v.optional(time) });

const wholeTask = v.object({ task, notes: v.array(note), dependents: v.array(id) });

/** Replaying a change that names one task and holds another would break the state's rules. */
function isAboutOneTask(change: unknown): boolean {
  const { id, before, after } = change as Extract<Change, { kind: "task" }>;
  return [before, after].every(
    (whole) => !whole || (whole.task.id === id && whole.notes.every((note) => note.task === id)),
  );
}

const CHANGES = new Map<string, v.GenericSchema>([
  [
    "task",
    v.pipe(
      swap(v.nullable(wholeTask)),
      v.check((change) => isAboutOneTask(change), "it mixes up two tasks"),
    ),
  ],
  ["edge", swap(v.boolean(), { id, blocker: id })],
  ["note", swap(v.nullable(note))],
  ["life", swap(v.nullable(life), {})],
  ["setting", swap(v.nullable(setting), { id: line })],
  ["conflict", swap(v.nullable(conflict), { id: line })],
  ...Object.entries(taskFields).map(([field, value]) => [`field ${field}`, swap(value)] as const),
]);

const unknownChange = v.object({ kind: v.string() });
const unknownFieldChange = v.object({
  id,
  field: v.pipe(v.string(), v.notValues(["id", "blockedBy", "createdAt", "updatedAt"])),
});

function changeSchema(value: unknown): v.GenericSchema {
  const { kind, field } = (value ?? {}) as { kind?: string; field?: string };
  if (kind === "field") return CHANGES.get(`field ${field}`) ?? unknownFieldChange;
  return CHANGES.get(kind ?? "") ?? unknownChange;
}

const changes = v.array(v.lazy(changeSchema));

export const SCHEMAS = {
  format: v.object({ version: count }),
  op: v.object({
    id,
    group: id,
    intent: line,
    actor: v.string(),
    clone: id,
    at: time,
    generation: count,
    count,
    summary: line,
    text: v.optional(prose(LIMITS.note)),
    kind: v.optional(line),
    changes: v.optional(changes),
  }),
  changes,
  workstream: v.object({ life: v.nullable(life), settings: v.record(v.string(), setting) }),
  conflicts: v.array(conflict),
  tasks: v.array(task),
  notes: v.array(note),
};
