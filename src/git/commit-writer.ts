import { printable } from "../model/text.ts";

export interface Signature {
  name: string;
  email: string;
  /** In milliseconds. */
  at: number;
}

export interface NewCommit {
  /** The new tree is the first parent's, with `files` changed. */
  parents: string[];
  /** Null removes a file. Paths are ours, never a user's. */
  files: Map<string, Uint8Array | null>;
  message: string;
  author: Signature;
}

/** Writes a commit and its objects durably, moves no ref, and gives the commit's id. */
export type CommitWriter = (commit: NewCommit) => Promise<string>;

/** As git writes it after `author`, whatever the name holds. */
export function identLine({ name, email, at }: Signature): string {
  const clean = (text: string) => printable(text.replace(/[<>\n]/g, "")).trim();
  return `${clean(name) || "unknown"} <${clean(email)}> ${Math.floor(at / 1000)} +0000`;
}
