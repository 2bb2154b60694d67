import type { Step } from "../command.ts";
import { usageError } from "../errors.ts";
import { OID } from "../names.ts";
import type { NewNote } from "../plan.ts";
import { STATUS_OF, STATUSES, SUBSTATES, type Substate } from "../task.ts";
import { Backlog, type Incoming, type Tally } from "./backlog.ts";
import { Fields } from "./fields.ts";
import { at, badRecord, type Entry, readEntries } from "./source.ts";

const USUAL_SUBSTATE = { OPEN: "todo", IN_PROGRESS: "active", CLOSED: "done" } as const;

/** Reads what `task export` writes. `asBeads` is the command for a file that is not of that kind. */
export function readNative(text: string, asBeads: Step): Backlog {
  const backlog = new Backlog();
  for (const entry of readEntries(text, backlog.leftOut)) {
    backlog.tasks.push(at(entry.place, () => readTask(entry, backlog.leftOut, asBeads)));
  }
  return backlog;
}

function readTask({ value, place }: Entry, leftOut: Tally, asBeads: Step): Incoming {
  const fields = new Fields(value);
  if (looksLikeBeads(fields)) {
    throw usageError("wrong_format", "This looks like a beads file; add --from beads.", asBeads);
  }
  const task: Incoming = {
    place,
    name: fields.text("name"),
    title: fields.text("title"),
    impact: fields.number("impact"),
    effortDays: fields.number("effortDays"),
    files: fields.texts("files"),
    labels: fields.texts("labels"),
    umbrella: fields.flag("umbrella"),
    reviews: fields.text("reviews"),
    blockedBy: fields.texts("blockedBy"),
    substate: readSubstate(fields),
    owner: fields.text("owner") || fields.text("ownerName") || undefined,
    commits: fields.texts("commits"),
    landed: fields.text("landed"),
    createdAt: fields.time("createdAt"),
    updatedAt: fields.time("updatedAt"),
    notes: (fields.list("notes") ?? []).map((note) => readNote(note, leftOut)),
  };
  if ((task.name ?? task.title) === undefined) throw badRecord('A task needs "name" or "title".');
  if (task.commits?.some((id) => !OID.test(id))) fields.refuse("commits", "full commit ids");
  if (task.landed !== undefined && !OID.test(task.landed))
    fields.refuse("landed", "a full commit id");
  fields.ignore("workstream", "workstreamName", "roi");
  fields.countRest(leftOut);
  return task;
}

function looksLikeBeads(fields: Fields): boolean {
  if (fields.has("name")) return false;
  const marks = ["issue_type", "created_at", "dependencies", "priority"];
  return fields.has("_type") || (fields.has("id") && marks.some((key) => fields.has(key)));
}

function readSubstate(fields: Fields): Substate | undefined {
  const status = fields.choice("status", STATUSES);
  const substate = fields.choice("substate", SUBSTATES);
  if (status && substate && STATUS_OF[substate] !== status) {
    throw badRecord(`Substate ${substate} goes with status ${STATUS_OF[substate]}, not ${status}.`);
  }
  return substate ?? (status && USUAL_SUBSTATE[status]);
}

function readNote(value: unknown, leftOut: Tally): NewNote {
  if (typeof value === "string") return { content: value.toWellFormed() };
  const fields = new Fields(value, "notes");
  const note = {
    content: fields.requiredText("content"),
    author: fields.text("author"),
    kind: fields.text("kind"),
    createdAt: fields.time("createdAt"),
  };
  fields.countRest(leftOut);
  return note;
}
