import type { MuError } from "../../model/errors.ts";

/** Starts each line of a reply, since a login script may print there too. It holds the version. */
export const MARK = "git-mu-relay-1 ";

/** One line of JSON, sent once the other side is ready. */
export interface Request {
  path: string;
  verb: string;
  input: Record<string, unknown>;
  /** Sync first, and refuse unless the workstream is the one that this group of ops made. */
  plan?: { workstream: string; life: string | null } | undefined;
  /** The names of the caller's other agents, which no new worker may take. */
  names?: string[] | undefined;
}

export type Reply =
  | { ready: true }
  | { warn: string }
  | { progress: string }
  | { result: unknown }
  | { error: ReturnType<MuError["toJSON"]> };
