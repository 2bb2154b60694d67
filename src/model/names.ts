import { usageError } from "./errors.ts";

export const SCRATCH = "scratch";
export const NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;
export const TASK_NAME = /^[a-z0-9][a-z0-9_.-]{0,63}$/;
/** The whole name of a git object, SHA-1 or SHA-256. */
export const OID = /^[0-9a-f]{40}([0-9a-f]{24})?$/;
const SLUG_LENGTH = 40;

export function checkName(kind: "workstream" | "agent" | "task" | "gate", name: string): string {
  if ((kind === "task" ? TASK_NAME : NAME).test(name)) return name;
  const others = kind === "task" ? "'_', '-' or '.'" : "'_' or '-'";
  throw usageError(
    "bad_name",
    `${JSON.stringify(name.slice(0, 80))} is not a valid ${kind} name. ` +
      `Use a lower-case letter or digit, then those, ${others}; 64 at most.`,
  );
}

/** Splits `workstream/name`. A bare name has no workstream. */
export function splitName(
  kind: "agent" | "task",
  text: string,
): { workstream: string | undefined; name: string } {
  const slash = text.indexOf("/");
  return {
    workstream: slash < 0 ? undefined : checkName("workstream", text.slice(0, slash)),
    name: checkName(kind, text.slice(slash + 1)),
  };
}

/** A valid name for any text. The same text always gives the same name. */
export function slug(text: string, fallback = "task"): string {
  if (NAME.test(text)) return text;
  const words = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f'’]/g, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  if (!words) return `${fallback}-${digest(text)}`;
  const joined = words.join("-");
  if (joined.length <= SLUG_LENGTH) return joined;
  return joined.slice(0, SLUG_LENGTH + 1).replace(/-[^-]*$/, "");
}

export function withSuffix(name: string, suffix: string | number): string {
  const tail = `-${suffix}`;
  return name.slice(0, 64 - tail.length) + tail;
}

export function firstFreeName(name: string, taken: (name: string) => boolean): string {
  let candidate = name;
  for (let n = 2; taken(candidate); n++) candidate = withSuffix(name, n);
  return candidate;
}

/** FNV-1a: quick and stable, not secure. */
export function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

export const digest = (text: string) => hashText(text).toString(16).padStart(8, "0");
