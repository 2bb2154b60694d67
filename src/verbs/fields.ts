import type { Field } from "./define.ts";

export const workstream = {
  type: "string",
  short: "w",
  placeholder: "name",
  names: "workstream",
  help: "the workstream, if it is not the only one or the one you stand in",
} as const satisfies Field;

export const taskName = {
  type: "string",
  positional: true,
  required: true,
  names: "task",
  help: "the task, or workstream/task",
} as const satisfies Field;

export const agentName = {
  type: "string",
  positional: true,
  required: true,
  names: "agent",
  help: "the agent, or workstream/agent",
} as const satisfies Field;

export const yes = {
  type: "flag",
  short: "y",
  help: "do it; without this, only preview",
} as const satisfies Field;

export const evidence = {
  type: "prose",
  limit: "note",
  help: "what shows this to be right; kept as a note",
} as const satisfies Field;

export function limit<const Default extends number>(fallback: Default) {
  return { type: "count", short: "n", default: fallback, help: "how many; 0 is all" } as const;
}

/** `-n 0` means all. */
export const atMost = (count: number): number => count || Number.POSITIVE_INFINITY;
