import { setTimeout as delay } from "node:timers/promises";
import { localPath } from "../../git/repository.ts";
import { messageOf } from "../../model/errors.ts";
import { workstreamRef } from "../../store/format.ts";
import { readText, writeAtomically } from "../../system/files.ts";
import type { Context } from "../context.ts";
import { isOffline, openLink, sharedRemote, warnOfConflicts } from "./publish.ts";

const DEFAULT_POLL_SECONDS = 5;
const MIN_POLL_SECONDS = 0.1;
const MAX_DELAY_MS = 2 ** 31 - 1;

/**
 * Brings other clones' changes in while a command waits. They show as moves of the local refs, so
 * the wait needs no second kind of wake-up, and a slow remote never delays a local one.
 */
export class Follower {
  /** The workstreams to merge. Undefined is all of them. */
  workstreams: string[] | undefined;
  private firstFetch: Promise<void> | undefined;
  private polling: Promise<void> | undefined;
  private readonly ended = new AbortController();
  private isFailing = false;

  private constructor(private readonly context: Context) {}

  static async start(context: Context): Promise<Follower> {
    const follower = new Follower(context);
    const remote = await sharedRemote(context);
    if (!remote || (await isOffline(context))) return follower;
    const seconds = (await context.settings()).seconds("mu.poll", DEFAULT_POLL_SECONDS);
    follower.firstFetch = follower.fetch(remote);
    follower.polling = follower.poll(
      remote,
      Math.min(Math.max(seconds, MIN_POLL_SECONDS) * 1000, MAX_DELAY_MS),
    );
    return follower;
  }

  /** Waits until the first fetch has been merged or has failed, but not past the deadline. */
  async catchUp(deadline = Number.POSITIVE_INFINITY): Promise<void> {
    const timeUp = delay(Math.min(Math.max(deadline - Date.now(), 0), MAX_DELAY_MS), undefined, {
      ref: false,
    });
    await Promise.race([this.firstFetch, timeUp]);
  }

  async close(): Promise<void> {
    this.ended.abort();
    await this.polling;
  }

  private async poll(remote: string, intervalMs: number): Promise<void> {
    const { signal } = this.ended;
    await this.firstFetch;
    while (await delay(intervalMs, true, { signal }).catch(() => false)) {
      await this.fetch(remote, intervalMs * 0.9);
    }
  }

  /** Waits in one clone share their polls, or many would crowd its claims off the network. */
  private async fetch(remote: string, freshMs = 0): Promise<void> {
    const { context, ended } = this;
    try {
      const link = await openLink(context, remote, { signal: ended.signal, unattended: true });
      await link.inTurn(async () => {
        // Two patterns that overlap, as app* and app2* do, would name one ref twice.
        const [only, ...others] = this.workstreams ?? [];
        const prefix = only && others.length === 0 ? only : "";
        const stamp = localPath(context.repo, "polls", `ws-${prefix}`);
        const isFresh = Math.abs(Date.now() - Number(readText(stamp))) < freshMs;
        if (!isFresh) {
          await link.fetch([`${workstreamRef(prefix)}*`]);
          writeAtomically(stamp, `${Date.now()}`, { durable: false });
        }
        for (const name of this.workstreams ?? (await link.allWorkstreams())) {
          await link.apart(name, () => link.absorb(name));
        }
      });
      warnOfConflicts(context, link);
      const [problem] = link.problems.values();
      if (problem) throw problem;
      this.isFailing = false;
    } catch (error) {
      if (!this.isFailing && !ended.signal.aborted) {
        context.feedback.warn(`Other clones' changes may not show. ${messageOf(error)}`);
      }
      this.isFailing = true;
    }
  }
}
