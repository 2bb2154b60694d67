import type { Task } from "./task.ts";

export interface TaskFilter {
  owner?: string | undefined;
  label?: string | undefined;
  /** Part of the name or the title, in any case. */
  grep?: string | undefined;
}

/** JSON holds no line break and ends its own quote, so no tag is part of another. */
const tag = (kind: "o" | "l", value: string) => `\n${kind}${JSON.stringify(value)}`;

/** The texts in which a filter looks. The index keeps them, so that a search decodes no task. */
export const SEARCHED = {
  tags: ({ progress: { owner }, labels }: Task) =>
    (owner ? tag("o", owner.name) : "") + labels.map((label) => tag("l", label)).join(""),
  words: ({ name, title }: Task) => `${name}\n${title}`.toLowerCase(),
};

export type Searched = keyof typeof SEARCHED;

/** What each text must hold for a task to pass the filter. */
export function soughtBy({ owner, label, grep }: TaskFilter): [Searched, string][] {
  const sought: [Searched, string][] = [];
  if (owner !== undefined) sought.push(["tags", tag("o", owner)]);
  if (label !== undefined) sought.push(["tags", tag("l", label)]);
  if (grep) sought.push(["words", grep.toLowerCase()]);
  return sought;
}
