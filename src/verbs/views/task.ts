import type { NamedState } from "../../model/lookup.ts";
import { ALL, blockerNames, type Page } from "../../model/queries.ts";
import { commitsShown, type Note, statusOf, type Task } from "../../model/task.ts";
import { oneLine } from "../../model/text.ts";
import { blockerCount, MANY_BLOCKERS } from "../../model/wide-task.ts";
import type { Lines } from "../define.ts";
import { indent, isoTime, list, minute, table } from "./layout.ts";

/** A task as users see it: names in place of ids. */
export function taskView(source: NamedState, task: Task, { maxBlockers = ALL } = {}) {
  const { substate, owner } = task.progress;
  const { commits, landed } = commitsShown(task);
  const blockedBy = () => blockerNames(source.state, task, maxBlockers);
  // Text seldom names blockers. A version never changes, so there they are read on demand.
  const isLazy = blockerCount(task) > ("tip" in source ? 0 : MANY_BLOCKERS);
  const view = {
    name: task.name,
    workstream: source.workstream,
    title: task.title,
    status: statusOf(task),
    substate,
    owner: owner?.name ?? null,
    impact: task.impact,
    effortDays: task.effortDays,
    roi: task.impact / task.effortDays,
    blockedBy: isLazy ? [] : blockedBy(),
    files: task.files,
    labels: task.labels,
    reviews: (task.reviews && source.state.task(task.reviews)?.name) ?? null,
    umbrella: task.umbrella,
    commits,
    landed,
    createdAt: isoTime(task.createdAt),
    updatedAt: isoTime(task.updatedAt),
  };
  return isLazy ? Object.defineProperty(view, "blockedBy", { get: blockedBy }) : view;
}

export type TaskView = ReturnType<typeof taskView>;

export function taskList(source: NamedState, { tasks, total }: Page) {
  return list(
    tasks.map((task) => taskView(source, task)),
    total,
  );
}

export function noteView({ author, content, kind, createdAt }: Note) {
  return { author, content, createdAt: isoTime(createdAt), ...(kind && { kind }) };
}

export type NoteView = ReturnType<typeof noteView>;

export const nameOf = ({ workstream, name }: TaskView): string => `${workstream}/${name}`;

export function phaseText({ status, substate, landed }: TaskView): string {
  return `${status}/${substate}${landed ? ", landed" : ""}`;
}

export function taskRows(tasks: readonly TaskView[], { phase = true } = {}): string[] {
  return table(
    tasks.map((task) => [
      task.name,
      phase ? phaseText(task) : "",
      oneLine(task.owner ?? "", 24),
      oneLine(task.title, 72),
    ]),
  );
}

/** `width` cuts each note, for a view that is about more than its notes. */
export function noteLines(notes: readonly NoteView[], width = Number.POSITIVE_INFINITY): Lines {
  return notes.map(({ author, content, kind, createdAt }) => [
    `${minute(createdAt)}  ${oneLine(author, 40)}${kind ? ` (${oneLine(kind, 40)})` : ""}`,
    indent(content.slice(0, width).toWellFormed().trimEnd()),
    content.length > width && `  (${content.length - width} more characters)`,
  ]);
}
