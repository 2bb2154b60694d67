import { equal } from "../equal.ts";
import { slug, withSuffix } from "../names.ts";
import { allTasks } from "../queries.ts";
import { type State, taskNamed, tasksById } from "../state.ts";
import { commitsShown, type Task } from "../task.ts";
import { oneLine } from "../text.ts";
import type { Incoming } from "./backlog.ts";
import { badRecord, located } from "./source.ts";

/** A record, its name, and the task that it already is, if any. */
export interface Match {
  record: Incoming;
  name: string;
  existing: Task | undefined;
}

/**
 * A record is the task of its name. One with no name is the oldest task of its title that no other
 * record is, so that a file may repeat a title and still be imported twice.
 */
export function matchRecords(state: State, records: readonly Incoming[]): Match[] {
  const named = recordsByName(records);
  const byTitle = new Map<string | undefined, Task[]>();
  for (const task of named.size < records.length ? allTasks(state).reverse() : []) {
    if (named.has(task.name)) continue;
    if (!byTitle.get(task.title)?.push(task)) byTitle.set(task.title, [task]);
  }

  // Each search goes on from the last, or many equal titles would take quadratic time.
  const lastSuffix = new Map<string, number>();
  return records.map((record) => {
    if (record.name !== undefined)
      return { record, name: record.name, existing: taskNamed(state, record.name) };
    const existing = byTitle.get(record.title)?.pop();
    if (existing) return { record, name: existing.name, existing };
    const stem = slug(record.title ?? "");
    let [name, suffix] = [stem, lastSuffix.get(stem) ?? 1];
    while (named.has(name) || state.idOf(name)) name = withSuffix(stem, ++suffix);
    lastSuffix.set(stem, suffix);
    named.set(name, record);
    return { record, name, existing };
  });
}

function recordsByName(records: readonly Incoming[]): Map<string, Incoming> {
  const named = new Map<string, Incoming>();
  for (const record of records) {
    if (record.name === undefined) continue;
    const twin = named.get(record.name)?.place().toLowerCase();
    if (twin) {
      const cause = `The name ${oneLine(record.name, 80)} is also that of ${twin}.`;
      throw located(record.place(), badRecord(cause));
    }
    named.set(record.name, record);
  }
  return named;
}

/** The fields in which a record says something that its task does not. Times do not count. */
export function differences(state: State, record: Incoming, task: Task): string[] {
  const names = (ids: string[]) => tasksById(state, ids).map(({ name }) => name);
  const here = {
    title: task.title,
    substate: task.progress.substate,
    owner: task.progress.owner?.name,
    impact: task.impact,
    effortDays: task.effortDays,
    files: task.files,
    labels: task.labels,
    umbrella: task.umbrella,
    reviews: task.reviews && names([task.reviews])[0],
    ...commitsShown(task),
  };
  const fields: string[] = (Object.keys(here) as (keyof typeof here)[]).filter(
    (key) => record[key] !== undefined && !equal(record[key], here[key]),
  );
  if (record.blockedBy && !equal(blockerNames(record).sort(), names(task.blockedBy).sort()))
    fields.push("blockedBy");
  const notes = new Set(state.notes(task.id).map(({ content }) => content));
  if (record.notes.some(({ content }) => !notes.has(content))) fields.push("notes");
  return fields;
}

/** A review always waits on what it reviews. */
export function blockerNames({ blockedBy = [], reviews }: Incoming): string[] {
  return [...new Set(reviews === undefined ? blockedBy : [...blockedBy, reviews])];
}
