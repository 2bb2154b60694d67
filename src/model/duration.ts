import { usageError } from "./errors.ts";

const UNITS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };

/** Seconds, from `90`, `0.5`, `90s`, `10m` or `2h`. `what` names the setting in an error. */
export function parseDuration(text: string, what: string): number {
  const [, amount, unit = "s"] = /^(\d+\.?\d*|\.\d+)(ms|s|m|h|d)?$/.exec(text) ?? [];
  if (amount === undefined) {
    throw usageError(
      "bad_duration",
      `${what} must be seconds, or a duration like 90s, 10m or 2h; got ${JSON.stringify(text)}.`,
    );
  }
  return Number(amount) * (UNITS[unit] ?? 1);
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(1))}s`;
  if (ms < 3_600_000) return `${Math.round(ms / 60_000)}m`;
  return ms < 172_800_000 ? `${Math.round(ms / 3_600_000)}h` : `${Math.round(ms / 86_400_000)}d`;
}
