import type { NewNote } from "../plan.ts";
import type { Substate } from "../task.ts";
import type { Place } from "./source.ts";

/** A task as a file gives it: other tasks by name, and undefined for what the file leaves open. */
export interface Incoming {
  place: Place;
  name: string | undefined;
  title: string | undefined;
  impact: number | undefined;
  effortDays: number | undefined;
  files?: string[] | undefined;
  labels: string[] | undefined;
  umbrella?: boolean | undefined;
  reviews?: string | undefined;
  blockedBy: string[] | undefined;
  substate: Substate | undefined;
  owner: string | undefined;
  commits?: string[] | undefined;
  landed?: string | undefined;
  createdAt: number | undefined;
  updatedAt: number | undefined;
  notes: NewNote[];
}

/** Counts by kind. */
export class Tally {
  private readonly counts = new Map<string, number>();

  add(kind: string, count = 1): void {
    this.counts.set(kind, (this.counts.get(kind) ?? 0) + count);
  }

  /** The commonest first. */
  toObject(): Record<string, number> {
    return Object.fromEntries([...this.counts].sort(([, a], [, b]) => b - a));
  }
}

/** What a file holds, and what did not come through as it was. */
export class Backlog {
  readonly tasks: Incoming[] = [];
  readonly renamed: { from: string; to: string }[] = [];
  readonly adapted = new Tally();
  readonly leftOut = new Tally();
}
