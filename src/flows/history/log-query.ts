import type { OpHeader } from "../../model/op.ts";
import type { OpClass } from "../../store/index/log-file.ts";
import type { LogEntry } from "../../store/version.ts";

export interface LogFilter {
  kind?: string | undefined;
  /** An intent, or a family of them such as `task`. */
  intent?: string | undefined;
  group?: string | undefined;
  actor?: string | undefined;
  /** A task's name. It may have been deleted. */
  task?: string | undefined;
}

export interface Matches {
  /** Oldest first. One that came from the queue has the cursor that follows it. */
  entries: (LogEntry & { cursor?: string })[];
  total: number;
}

export interface LogPage extends Matches {
  workstream: string;
  cursor: string;
}

/** The cursor before the first op. */
export const START = "0";

/** The kind of every op that is not an appended line. */
const EVENT = "event";

export const isFiltered = ({ kind, intent, group, actor, task }: LogFilter): boolean =>
  (kind ?? intent ?? group ?? actor ?? task) !== undefined;

export function acceptsClass({ kind, intent, actor }: LogFilter, op: OpClass): boolean {
  return (
    (!kind || (op.kind ?? EVENT) === kind) &&
    (!intent || `${op.intent}.`.startsWith(`${intent}.`)) &&
    (!actor || op.actor === actor)
  );
}

/** All of the filter but its task, which only an op's changes name. */
export function acceptsHeader(filter: LogFilter, op: OpHeader): boolean {
  return acceptsClass(filter, op) && op.group.startsWith(filter.group ?? "");
}
