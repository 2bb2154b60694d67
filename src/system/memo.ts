import { keepSealedJson, readSealedJson } from "./sealed-file.ts";

/** About what it costs to keep an answer. */
const WRITE_SECONDS = 0.0005;

/**
 * What `compute` gives, kept in a file, if it was slow, until it is asked for under another key.
 * The key must name all that the answer depends on.
 */
export async function memo<T>(
  path: string,
  key: string,
  compute: () => T | Promise<T>,
): Promise<T> {
  const kept = readSealedJson<{ key: string; value: T }>(path);
  if (kept?.key === key) return kept.value;
  const started = process.uptime();
  const value = await compute();
  if (process.uptime() - started >= WRITE_SECONDS) keepSealedJson(path, { key, value });
  return value;
}
