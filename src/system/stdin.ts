import { readSync } from "node:fs";
import { usageError } from "../model/errors.ts";
import { checkSize, type Limited } from "../model/limits.ts";
import { whenReady } from "./stdio.ts";

/** All that a descriptor gives. It stops reading as soon as the limit is passed. */
export function readBounded(fd: number, limit: Limited): Buffer {
  const chunks: Buffer[] = [];
  for (let total = 0; ; ) {
    const chunk = Buffer.allocUnsafe(64 * 1024);
    const length = whenReady(() => readSync(fd, chunk));
    if (length === 0) return Buffer.concat(chunks);
    total += length;
    checkSize(limit, total);
    chunks.push(chunk.subarray(0, length));
  }
}

/** Standard input, byte for byte. */
export function readProse(limit: Limited): string {
  const bytes = readBounded(0, limit);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw usageError("not_text", `The ${limit} on stdin is not UTF-8 text.`);
  }
}
