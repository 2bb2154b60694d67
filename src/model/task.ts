import { compareText } from "./text.ts";

export const STATUS_OF = {
  active: "IN_PROGRESS",
  todo: "OPEN",
  triage: "OPEN",
  parked: "OPEN",
  done: "CLOSED",
  rejected: "CLOSED",
  wontfix: "CLOSED",
  duplicate: "CLOSED",
  superseded: "CLOSED",
} as const;

export type Substate = keyof typeof STATUS_OF;
export type Status = (typeof STATUS_OF)[Substate];
export const SUBSTATES = Object.keys(STATUS_OF) as Substate[];
export const STATUSES = ["IN_PROGRESS", "OPEN", "CLOSED"] as const;
export const OUTCOMES = ["done", "rejected", "wontfix", "duplicate", "superseded"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Owner {
  name: string;
  /** The clone that made the claim. Null for an owner that came in an import. */
  clone: string | null;
  /** Set when the agent, and so its workspace, belongs to another workstream. */
  workstream?: string;
}

/** The unlanded head of another task that some work started from. */
export interface Footing {
  task: string;
  head: string;
}

/** One attempt at a task: `commits`, oldest first, lead from `base` to `head`. */
export interface Work {
  base: string;
  head: string;
  commits: string[];
  builtOn: Footing[];
  author: string;
}

/** Everything that a claim, a close or a landing sets. It merges as one value. */
export interface Progress {
  substate: Substate;
  owner: Owner | null;
  /** The latest attempt. It outlives a send-back, so that the next claim starts from it. */
  work: Work | null;
  /** For a review: the head of the reviewed work that it looked at. */
  judged: string | null;
  /** For a review: the work that its last verdict was on. It outlives the next claim. */
  verdictOn?: Pick<Work, "base" | "head">;
  /** A branch that holds the gated work until the target has it. */
  branch: string | null;
  landed: string | null;
  /** What an imported file said. It is only shown, since this repository may lack the commits. */
  imported?: { commits: string[]; landed: string | null };
  /** The op that set this value, so that two claims are never equal. */
  stamp: string;
  since: number;
}

export const ID_LENGTH = 16;

export interface Task {
  id: string;
  name: string;
  title: string;
  impact: number;
  effortDays: number;
  files: string[];
  labels: string[];
  /** The id of the task that this one reviews. */
  reviews: string | null;
  /** It only gathers its blockers, and has no work of its own. */
  umbrella: boolean;
  /** Ids, sorted. */
  blockedBy: string[];
  progress: Progress;
  createdAt: number;
  updatedAt: number;
}

export const TASK_FIELDS = [
  "name",
  "title",
  "impact",
  "effortDays",
  "files",
  "labels",
  "reviews",
  "umbrella",
  "progress",
] as const;
export type TaskField = (typeof TASK_FIELDS)[number];

export interface Note {
  id: string;
  task: string;
  author: string;
  content: string;
  /** Why the tool wrote it, such as `evidence` or `sent-back`. Absent on a plain note. */
  kind?: string;
  createdAt: number;
}

export const statusOf = (task: Task): Status => STATUS_OF[task.progress.substate];
export const isClosed = (task: Task): boolean => statusOf(task) === "CLOSED";
export const phaseOf = (task: Task): string => `${statusOf(task)}/${task.progress.substate}`;

export const SCOUT = "scout";
/** A scout delivers a report and lands nothing, whoever takes it next. */
export const isScout = (task: Task): boolean => task.labels.includes(SCOUT);

/** The commits of a done task that the target does not have yet. */
export function unlandedWork({ progress }: Task): Work | null {
  return progress.substate === "done" && !progress.landed ? progress.work : null;
}

export function commitsShown({ progress: { imported, work, landed } }: Task) {
  return { commits: (work ?? imported)?.commits ?? [], landed: landed ?? imported?.landed ?? null };
}

/** The order of tasks and of notes. Ids rise within an op, which keeps an import in file order. */
export function oldestFirst(a: Task | Note, b: Task | Note): number {
  return a.createdAt - b.createdAt || compareText(a.id, b.id);
}
