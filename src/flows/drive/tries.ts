import type { MuError } from "../../model/errors.ts";

/** A network gets longer to come back. Each try at a dialog would leave one more agent there. */
function pausesFor({ code }: MuError): number[] {
  if (["agent_dialog", "no_gate", "cli_missing", "tmux_missing"].includes(code)) return [];
  return code === "remote_unreachable" || code === "unconfirmed"
    ? [500, 2000, 8000, 20_000]
    : [500, 2000];
}

/** Failures in a row of something that may fail for a moment, and when to try it again. */
export interface Tries {
  error: MuError;
  count: number;
  /** Null once it has been given up. */
  resumeAt: number | null;
}

export function failedAgain(before: Tries | undefined, error: MuError): Tries {
  const count = before?.count ?? 0;
  const pause = pausesFor(error)[count];
  return { error, count: count + 1, resumeAt: pause === undefined ? null : Date.now() + pause };
}

export const isPausing = (tries: Tries | undefined): boolean => (tries?.resumeAt ?? 0) > Date.now();
export const isSpent = (tries: Tries | undefined): boolean => tries?.resumeAt === null;
