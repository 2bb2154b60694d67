import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listDirectory, readJson, readText, writeAtomically } from "../system/files.ts";

// Prompts that wait for an agent's run to end: a file each, oldest first. Changing them needs the
// agent's lock.

const heldFiles = (directory: string): string[] =>
  listDirectory(directory)
    .filter((file) => /^held-\d+(\.begun)?$/.test(file))
    .sort();

export const countHeld = (directory: string): number => heldFiles(directory).length;

export function hold(directory: string, text: string): void {
  const last = Number(heldFiles(directory).at(-1)?.match(/\d+/)?.[0] ?? 0);
  writeAtomically(join(directory, `held-${`${last + 1}`.padStart(9, "0")}`), text, { mode: 0o600 });
}

/** Hands the oldest prompt to `deliver`, at most once even if we are killed. */
export async function takeHeld(
  directory: string,
  deliver: (text: string) => Promise<unknown>,
  onDoubt: (reason: unknown) => Promise<unknown>,
): Promise<void> {
  const [file] = heldFiles(directory);
  if (!file) return;
  const path = join(directory, file);
  const begun = file.endsWith(".begun") ? path : `${path}.begun`;
  if (path === begun) {
    await onDoubt("The command that was typing it was killed.");
  } else {
    renameSync(path, begun);
    await deliver(readText(begun) ?? "").catch(onDoubt);
  }
  rmSync(begun, { force: true });
}

/** Gives how many there were. */
export function dropHeld(directory: string): number {
  const files = heldFiles(directory);
  for (const file of files) rmSync(join(directory, file), { force: true });
  return files.length;
}

/** The prompt that began the present context, which `resume` may have to send again. */
interface Brief {
  text: string;
  /** The ids of the tasks that the agent owned then. */
  tasks: string[];
}

const briefPath = (directory: string) => join(directory, "brief.json");

export const readBrief = (directory: string) => readJson<Brief>(briefPath(directory));

export function saveBrief(directory: string, brief: Brief | null): void {
  if (brief === null) rmSync(briefPath(directory), { force: true });
  else writeAtomically(briefPath(directory), JSON.stringify(brief), { mode: 0o600 });
}
