import type { Step } from "../../model/command.ts";
import type { Lines } from "../define.ts";

export interface List<Item> {
  items: Item[];
  count: number;
  total: number;
}

export function list<Item>(items: Item[], total = items.length): List<Item> {
  return { items, count: items.length, total };
}

export function flatten(lines: Lines, flat: string[] = []): string[] {
  if (typeof lines === "string") flat.push(lines);
  else if (lines) for (const part of lines) flatten(part, flat);
  return flat;
}

export const indent = (lines: Lines): string[] =>
  flatten(lines).map((line) => `  ${line.replaceAll("\n", "\n  ")}`);

/** Rows with their columns lined up. A column that is empty throughout takes no room. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  const widen = (cell: string, i: number) => {
    widths[i] = Math.max(widths[i] ?? 0, cell.length);
  };
  for (const row of rows) row.forEach(widen);
  const add = (line: string, cell: string, i: number) =>
    widths[i] ? line + cell.padEnd(widths[i] + 2) : line;
  return rows.map((row) => row.reduce(add, "").trimEnd());
}

/** Says what a list left out. */
export function cutNotice(
  { count, total }: Omit<List<unknown>, "items">,
  more = "-n 0 shows all",
): Lines {
  return count < total && `(${count} of ${total}; ${more})`;
}

export const nextLine = ({ command }: Step): string => `Next: ${command}`;

export const errorLines = (error: { message: string; nextSteps: Step[] }): Lines => [
  `error: ${error.message}`,
  error.nextSteps.map(nextLine),
];

export const isoTime = (ms: number): string => new Date(ms).toISOString();

/** `2027-01-02 03:04`, in UTC. */
export const minute = (iso: string): string => iso.slice(0, 16).replace("T", " ");
