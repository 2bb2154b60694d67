import type { Change, Conflict } from "../../model/change.ts";
import { oneLine } from "../../model/text.ts";
import { isoTime } from "../views/layout.ts";

export function conflictView(workstream: string, conflict: Conflict) {
  const { id, task, reason, intent, actor, at, change } = conflict;
  return { id, workstream, task, reason, intent, actor, at: isoTime(at), change };
}

export type ConflictView = ReturnType<typeof conflictView>;

export function conflictLine({ workstream, task, reason, actor, change }: ConflictView): string {
  const lost = lostText(change);
  const place = task && reason.startsWith(`${task}:`) ? `${workstream}/` : `${workstream}: `;
  return oneLine(`${place}${reason} By ${actor}${lost ? `: ${oneLine(lost, 100)}` : "."}`);
}

function lostText(change: Change): string | undefined {
  if (change.kind === "note") return change.after?.content;
  if (change.kind === "task") return change.after?.task.title;
  if (change.kind === "setting") return JSON.stringify(change.after);
  if (change.kind !== "field" || change.field === "name") return undefined;
  if (change.field !== "progress") return JSON.stringify(change.after);
  return change.after.work ? `work at ${change.after.work.head}` : undefined;
}
