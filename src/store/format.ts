/** The names in `docs/format.md`. */
export const FORMAT_VERSION = 1;

export const WORKSTREAM_REFS = "refs/mu/ws/";
export const GATES_REF = "refs/mu/gates/v1";
export const WORK_REFS = "refs/mu/work/";
export const LOCAL_REFS = "refs/mu/local/";
export const RESCUE_REFS = `${LOCAL_REFS}rescue/`;

export const workstreamRef = (name: string): string => WORKSTREAM_REFS + name;
export const workRef = (head: string): string => WORK_REFS + head;

/** The entries of a workstream commit's tree. */
export const FILES = {
  format: "format",
  op: "op",
  changes: "changes",
  workstream: "workstream",
  conflicts: "conflicts",
  tasks: "tasks",
  notes: "notes",
} as const;

/** Two hex digits of an id, modulo 64. Two levels of 64 keep every object that a write makes small. */
const bucket = (digits: string) => (Number.parseInt(digits, 16) % 64).toString(16).padStart(2, "0");

/** The folder under `tasks` that holds a task, and under `notes` that holds its notes. */
export const shardOf = (taskId: string): string => bucket(taskId.slice(-2));

/** The path of a task's file under `tasks`. */
export const taskPath = (id: string): string => `${shardOf(id)}/${bucket(id.slice(-4, -2))}`;

/** A note's id need only differ from those of its task's other notes. */
export const noteKey = ({ task, id }: { task: string; id: string }): string => task + id;

/** A longer list of changes gets its own file, so that reading the log stays cheap. */
export const MAX_INLINE_CHANGES = 64;

/** One write fills a page of notes up to this many bytes. */
export const NOTE_PAGE_SIZE = 16 * 1024;

/**
 * A later write adds to a page only while it is smaller than this. Each such write copies the page
 * and the list of pages, so the two are kept about the same size.
 */
export const openPageSize = (pages: number): number => 2048 + 32 * pages;
