import { oneLine } from "../../model/text.ts";
import type { LogEntry } from "../../store/version.ts";
import { isoTime, minute, table } from "./layout.ts";

export function logView(workstream: string, entry: LogEntry) {
  const { id, group, intent, actor, at, summary, text, kind, commit } = entry;
  return {
    id,
    group,
    workstream,
    intent,
    kind: kind ?? "event",
    actor,
    at: isoTime(at),
    summary,
    ...(text !== undefined && { text }),
    commit,
  };
}

export type LogView = ReturnType<typeof logView>;

export function logRows(entries: readonly LogView[]): string[] {
  return table(
    entries.map(({ at, actor, summary }) => [minute(at), oneLine(actor, 24), oneLine(summary)]),
  );
}
