import type { NewNote } from "../plan.ts";
import type { Tally } from "./backlog.ts";
import { Fields } from "./fields.ts";
import { badRecord, type Entry, type Place } from "./source.ts";

/** What we use of a beads issue. */
export interface Issue {
  place: Place;
  id: string;
  title: string;
  status: string;
  type: string;
  priority: number | undefined;
  minutes: number | undefined;
  assignee: string | undefined;
  externalRef: string | undefined;
  pinned: boolean;
  ephemeral: boolean;
  deferUntil: number | undefined;
  labels: string[];
  edges: { type: string; to: string }[];
  notes: NewNote[];
  createdAt: number | undefined;
  updatedAt: number | undefined;
}

/** The author of text that beads credits to nobody. */
export const NO_AUTHOR = "beads";

const PROSE = ["description", "design", "acceptance_criteria", "notes"];

/** An issue; the id of a deleted one; or null for a record that is no issue. */
export function readIssue({ value, place }: Entry, leftOut: Tally): Issue | string | null {
  const fields = new Fields(value);
  if ((fields.text("_type") ?? "issue") !== "issue") {
    leftOut.add("records that are not issues");
    return null;
  }
  if (!fields.has("id") && fields.has("name")) {
    throw badRecord('"id" is missing. For a file from `task export`, leave out --from beads.');
  }
  const id = fields.requiredText("id");
  const status = fields.keyword("status") ?? "open";
  if (status === "tombstone") {
    leftOut.add("tombstones");
    return id;
  }

  const createdAt = fields.time("created_at");
  const updatedAt = fields.time("updated_at") ?? createdAt;
  const issue: Issue = {
    place,
    id,
    title: fields.text("title")?.trim() || id,
    status,
    type: fields.keyword("issue_type") ?? "task",
    priority: fields.number("priority"),
    minutes: fields.number("estimated_minutes"),
    assignee: fields.text("assignee") || undefined,
    externalRef: fields.text("external_ref"),
    pinned: fields.flag("pinned") ?? false,
    ephemeral: [fields.flag("ephemeral"), fields.flag("wisp")].includes(true),
    deferUntil: fields.time("defer_until"),
    labels: fields.texts("labels") ?? [],
    edges: (fields.list("dependencies") ?? []).map((edge) => readEdge(edge, leftOut)),
    notes: readNotes(fields, { createdAt, updatedAt }, leftOut),
    createdAt,
    updatedAt,
  };
  if (![0, 1, 2, 3, 4, undefined].includes(issue.priority)) fields.refuse("priority", "0 to 4");
  fields.countRest(leftOut);
  return issue;
}

function readEdge(value: unknown, leftOut: Tally): Issue["edges"][number] {
  const fields = new Fields(value, "dependencies");
  const edge = {
    type: fields.keyword("type") ?? "blocks",
    to: fields.requiredText("depends_on_id"),
  };
  fields.ignore("issue_id");
  fields.countRest(leftOut);
  return edge;
}

/** An author or a time is read only with the text that it goes on, so that a stray one is counted. */
function readNotes(
  fields: Fields,
  { createdAt, updatedAt }: Pick<Issue, "createdAt" | "updatedAt">,
  leftOut: Tally,
): NewNote[] {
  const notes: NewNote[] = [];
  for (const key of PROSE) {
    const content = fields.text(key);
    if (!content?.trim()) continue;
    const author = fields.text("created_by") || NO_AUTHOR;
    notes.push({ kind: key.replace("_", "-"), content, author, createdAt });
  }
  for (const value of fields.list("comments") ?? []) {
    const comment = new Fields(value, "comments");
    const content = comment.text("text");
    const author = comment.text("author") || NO_AUTHOR;
    const written = comment.time("created_at") ?? updatedAt;
    if (content?.trim()) notes.push({ content, author, createdAt: written });
    else leftOut.add("empty comments");
    comment.ignore("id", "issue_id");
    comment.countRest(leftOut);
  }
  const content = fields.text("close_reason");
  if (content?.trim()) {
    const closedAt = fields.time("closed_at") ?? updatedAt;
    notes.push({ kind: "close-reason", content, author: NO_AUTHOR, createdAt: closedAt });
  }
  return notes;
}
