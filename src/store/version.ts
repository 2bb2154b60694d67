import { type Delta, Draft } from "../model/draft.ts";
import type { NamedState } from "../model/lookup.ts";
import type { OpHeader } from "../model/op.ts";
import { EMPTY_STATE } from "../model/state.ts";

export interface LogEntry extends OpHeader {
  commit: string;
}

/** A workstream at one commit. It never changes. */
export interface Version extends NamedState {
  /** Null before the first write. */
  readonly tip: string | null;
  /** The number of ops up to the tip. */
  readonly count: number;
  readonly state: Draft;
  /** The newest entries of the log, newest first, if they are at hand. */
  readonly recent: LogEntry[] | null;
}

export function emptyVersion(workstream: string): Version {
  return { workstream, tip: null, count: 0, state: new Draft(EMPTY_STATE), recent: [] };
}

/** The state after a delta, kept one layer deep. */
export function stateAfter({ state }: Version, delta: Delta): Draft {
  return new Draft(state.base, state.delta(), delta);
}

export const RECENT_ENTRIES = 50;
const RECENT_TEXT = 64 * 1024;

/** As many of the newest entries as the index keeps. */
export function keepRecent(entries: LogEntry[]): LogEntry[] {
  let length = 0;
  return entries.slice(0, RECENT_ENTRIES).filter(({ text = "" }) => {
    length += text.length;
    return length <= RECENT_TEXT;
  });
}
