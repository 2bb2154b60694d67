import { usageError } from "./errors.ts";

const KB = 1024;
const MB = KB * KB;

/** In bytes of UTF-8. */
export const LIMITS = { title: KB, note: MB, prompt: MB, import: 256 * MB } as const;
export type Limited = keyof typeof LIMITS;

export function checkSize(what: Limited, bytes: number): void {
  const limit = LIMITS[what];
  if (bytes <= limit) return;
  const size = limit < MB ? `${limit / KB} KB` : `${limit / MB} MB`;
  throw usageError("too_large", `The ${what} is over the limit of ${size}.`);
}

export function checkText(what: Limited, text: string): string {
  checkSize(what, Buffer.byteLength(text));
  if (!/\S/.test(text)) throw usageError("empty_text", `The ${what} is empty.`);
  return text;
}
