import { LIMITS } from "../limits.ts";
import { digest, slug, TASK_NAME, withSuffix } from "../names.ts";
import { oneLine } from "../text.ts";
import { Backlog, type Incoming } from "./backlog.ts";
import { type Issue, NO_AUTHOR, readIssue } from "./beads-issue.ts";
import { type Standing, standingsOf } from "./beads-ready.ts";
import { at, badRecord, located, readEntries } from "./source.ts";

const MINUTES_A_DAY = 8 * 60;
/** Beads allows 500 characters, which may be more bytes than we allow. */
const BEADS_TITLE_LENGTH = 500;

export function readBeads(text: string, now: number): Backlog {
  const backlog = new Backlog();
  const issues = new Map<string, Issue>();
  const deleted = new Set<string>();
  for (const entry of readEntries(text, backlog.leftOut)) {
    const issue = at(entry.place, () => readIssue(entry, backlog.leftOut));
    if (typeof issue === "string") deleted.add(issue);
    else if (issue) {
      const twin = issues.get(issue.id)?.place().toLowerCase();
      if (twin) throw located(entry.place(), badRecord(`The id is also that of ${twin}.`));
      issues.set(issue.id, issue);
    }
  }

  const names = validNames([...issues.keys()]);
  for (const [from, to] of names) backlog.renamed.push({ from, to });
  const nameOf = ({ issue }: Standing) => names.get(issue.id) ?? issue.id;
  for (const standing of standingsOf([...issues.values()], deleted, now, backlog)) {
    backlog.tasks.push(taskOf(standing, nameOf, backlog));
  }
  return backlog;
}

/** A name for each id that is not one. It does not depend on the order of the file. */
function validNames(ids: readonly string[]): Map<string, string> {
  const plain = (id: string) => (TASK_NAME.test(id.toLowerCase()) ? id.toLowerCase() : slug(id));
  const uses = new Map<string, number>();
  for (const name of ids.map(plain)) uses.set(name, (uses.get(name) ?? 0) + 1);
  const unique = (id: string) =>
    uses.get(plain(id)) === 1 ? plain(id) : withSuffix(plain(id), digest(id));
  return new Map(ids.filter((id) => !TASK_NAME.test(id)).map((id) => [id, unique(id)]));
}

function taskOf(
  standing: Standing,
  nameOf: (standing: Standing) => string,
  { adapted }: Backlog,
): Incoming {
  const { issue, substate, parkedFor, parents, blockers } = standing;
  const { place, id, title, priority, minutes = 0, labels, createdAt, updatedAt } = issue;
  const name = nameOf(standing);
  const owner = substate === "active" || substate === "done" ? issue.assignee : undefined;
  const isCut = Buffer.byteLength(title) > LIMITS.title && [...title].length <= BEADS_TITLE_LENGTH;
  if (isCut) adapted.add("titles cut short");
  if (parkedFor) adapted.add(`parked for ${parkedFor}`);
  if (parents.length > 0) adapted.add("parent-child edges kept as notes", parents.length);

  const facts = Object.entries({
    Id: name !== id && id,
    Title: isCut && title,
    Type: issue.type !== "task" && issue.type,
    Parent: parents.map(nameOf).join(", "),
    Assignee: !owner && issue.assignee,
    Reference: issue.externalRef,
    "Deferred until": issue.deferUntil && new Date(issue.deferUntil).toISOString(),
    "Parked for": parkedFor,
  }).flatMap(([label, value]) => (value ? `${label}: ${value}` : []));
  const about = { kind: "beads", content: facts.join("\n"), author: NO_AUTHOR, createdAt };

  return {
    place,
    name,
    title: isCut ? oneLine(title, Math.floor(LIMITS.title / 3)) : title,
    impact: priority === undefined ? undefined : 90 - 20 * priority,
    effortDays: minutes > 0 ? minutes / MINUTES_A_DAY : undefined,
    labels,
    blockedBy: [...blockers].map(nameOf),
    substate,
    owner,
    createdAt,
    updatedAt,
    notes: facts.length > 0 ? [...issue.notes, about] : issue.notes,
  };
}
