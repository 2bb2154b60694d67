import { dependencyOrder } from "../cycles.ts";
import { conflictError, notFound } from "../errors.ts";
import type { Plan } from "../plan.ts";
import { oneLine, plural } from "../text.ts";
import type { Backlog, Incoming } from "./backlog.ts";
import { blockerNames, differences, matchRecords } from "./match.ts";
import { at, located } from "./source.ts";

interface NewRecord {
  record: Incoming;
  name: string;
  id: string;
  blockers: string[];
}

/** Adds the tasks that the workstream lacks. A task that it has is never changed. */
export function applyBacklog(plan: Plan, backlog: Backlog) {
  const fresh = new Map<string, NewRecord>();
  const skipped: { name: string; fields: string[] }[] = [];
  for (const { record, name, existing } of matchRecords(plan.state, backlog.tasks)) {
    // Ids are taken in the file's order, since they order the tasks whose times are equal.
    if (!existing)
      fresh.set(name, { record, name, id: plan.nextId(), blockers: blockerNames(record) });
    const fields = existing ? differences(plan.state, record, existing) : [];
    if (fields.length > 0) skipped.push({ name, fields });
  }

  // A task that is here gains no blocker, so only new ones can form a cycle.
  const needs = ({ blockers }: NewRecord) =>
    blockers.map((name) => fresh.get(name)).filter((other) => other !== undefined);
  const added = { tasks: fresh.size, edges: 0, notes: 0 };
  let unlanded = 0;
  for (const each of dependencyOrder(fresh.values(), needs, refuseCycle)) {
    const { place, notes, substate, commits, landed } = each.record;
    at(place, () => addTask(plan, each));
    added.edges += each.blockers.length;
    added.notes += notes.length;
    if (substate === "done" && commits?.length && !landed) unlanded++;
  }

  plan.summary = `import ${plural(added.tasks, "task")}`;
  return {
    workstream: plan.workstream,
    added,
    unchanged: backlog.tasks.length - fresh.size - skipped.length,
    skipped,
    unlanded,
    renamed: backlog.renamed,
    adapted: backlog.adapted.toObject(),
    leftOut: backlog.leftOut.toObject(),
  };
}

export type ImportReport = ReturnType<typeof applyBacklog>;

function addTask(plan: Plan, { record, name, id, blockers }: NewRecord): void {
  const { substate, owner, commits = [], landed = null, reviews, createdAt } = record;
  const updatedAt = record.updatedAt ?? createdAt;
  const idOf = (other: string) => {
    const found = plan.state.idOf(other);
    if (found) return found;
    throw notFound(
      "task_not_found",
      `It waits on ${JSON.stringify(oneLine(other, 80))}, which is in neither the file nor workstream ${plan.workstream}.`,
    );
  };
  plan.add({
    id,
    name,
    title: record.title ?? name,
    impact: record.impact,
    effortDays: record.effortDays,
    files: record.files,
    labels: record.labels,
    umbrella: record.umbrella,
    reviews: reviews === undefined ? null : idOf(reviews),
    blockedBy: blockers.map(idOf),
    progress: {
      substate,
      owner: owner === undefined ? null : { name: owner, clone: null },
      since: updatedAt,
      imported: commits.length > 0 || landed ? { commits, landed } : undefined,
    },
    createdAt,
    updatedAt,
    notes: record.notes,
  });
}

function refuseCycle(cycle: NewRecord[]): never {
  const names = cycle.map(({ name }) => oneLine(name, 80));
  if (names.length > 40) names.splice(20, names.length - 30, `(${names.length - 30} more)`);
  const cause = `These make a cycle, each task waiting on the next: ${names.join(" -> ")}.`;
  const [first] = cycle as [NewRecord];
  throw located(first.record.place(), conflictError("cycle", cause));
}
