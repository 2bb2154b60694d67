import { statfsSync } from "node:fs";
import { dirname, join } from "node:path";
import { failure, messageOf } from "../model/errors.ts";
import { syncDirectory } from "../system/files.ts";
import { type AnswerParser, Conversation } from "./conversation.ts";
import { readRef } from "./refs.ts";
import type { Repository } from "./repository.ts";
import { NO_HOOKS } from "./run.ts";
import { clearRefLocks, outwait } from "./stale-locks.ts";

export interface RefUpdate {
  ref: string;
  /** Null deletes the ref. */
  to: string | null;
  /** What the ref must hold now: null for nothing, undefined for anything. */
  from?: string | null;
}

/** A delete also locks the packed refs, as the user's own git does, and for longer. */
const STALE_PACKING_MS = 10_000;
const ATTEMPTS = 5;

/** Moves refs under `refs/mu/` through git, durably, by compare-and-swap. */
export class RefWriter {
  private readonly updateRef: Conversation;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly repo: Repository) {
    const settings = ["-c", "core.fsync=reference", "-c", "core.logAllRefUpdates=false"];
    this.updateRef = new Conversation(repo, [...NO_HOOKS, ...settings, "update-ref", "--stdin"]);
  }

  /** Starts git now, so that it is ready by the time the objects are written. */
  warmUp(): void {
    this.updateRef.start();
  }

  /** Makes all of the updates or none. False if a ref did not hold its `from`. */
  update(...updates: RefUpdate[]): Promise<boolean> {
    // One at a time, since a failed transaction ends the process.
    const result = this.queue.then(() => this.transact(updates));
    this.queue = result.catch(() => {});
    return result;
  }

  close(): void {
    this.updateRef.close();
  }

  private async transact(updates: RefUpdate[]): Promise<boolean> {
    if (updates.length === 0) return true;
    const refs = updates.map(({ ref }) => ref);
    for (let attempt = 1; ; attempt++) {
      try {
        await this.updateRef.ask(`start\n${updates.map(instruction).join("")}commit\n`, committed);
        break;
      } catch (error) {
        const now = await Promise.all(refs.map((ref) => readRef(this.repo, ref)));
        // Git may have been killed after it moved the refs.
        if (updates.every(({ to }, i) => now[i] === to)) break;
        if (updates.some(({ from }, i) => from !== undefined && now[i] !== from)) return false;
        if (attempt === ATTEMPTS) throw withCause(this.repo, error);
        await clearRefLocks(this.repo, refs);
        if (updates.some(({ to }) => to === null)) {
          const files = ["packed-refs.new", "packed-refs.lock"];
          await outwait(
            files.map((name) => join(this.repo.commonDir, name)),
            STALE_PACKING_MS,
          );
        }
      }
    }
    // Git syncs the ref's file, but not the rename that puts it in place.
    for (const folder of new Set([...refs.map(dirname), "reftable"])) {
      syncDirectory(join(this.repo.commonDir, folder));
    }
    return true;
  }
}

/** Git says only that it could not write the ref. */
function withCause({ commonDir }: Repository, error: unknown): unknown {
  if (statfsSync(commonDir).bavail > 0) return error;
  return failure("not_writable", `No space is left on the disk. ${messageOf(error)}`);
}

function instruction({ ref, to, from }: RefUpdate): string {
  if (to === null) return `delete ${ref}${from ? ` ${from}` : ""}\n`;
  if (from === null) return `create ${ref} ${to}\n`;
  return `update ${ref} ${to}${from ? ` ${from}` : ""}\n`;
}

const committed: AnswerParser<void> = (buffer) =>
  buffer.includes("commit: ok\n") ? { value: undefined, length: buffer.length } : buffer.length + 1;
