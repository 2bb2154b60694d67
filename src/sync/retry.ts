import { sleep } from "../system/process.ts";
import type { Answer } from "./transport.ts";

/** Races in a row that others won. */
const MAX_RACES = 200;
/** Rejections while the remote's ref stood still, as under a lock that nobody holds. */
const MAX_STALLS = 6;
/** Connections that broke with the push in them. */
const MAX_DROPS = 2;
const MAX_PAUSE_MS = 10_000;

/** Decides whether a push that did not count is tried again, and spaces out the tries. */
export class Retries {
  private readonly counts = new Map<string, number>();
  private pauses = 0;

  allows({ ref, lease, outcome }: Answer): boolean {
    if (outcome === "unknown") return this.count(`drop ${ref}`) <= MAX_DROPS;
    if (outcome !== "raced") return false;
    return (
      this.count(`stall ${ref} ${lease}`) < MAX_STALLS && this.count(`race ${ref}`) < MAX_RACES
    );
  }

  /**
   * In proportion to the lost round, so that it suits a local disk and a far host alike. The first
   * loss is mostly just old news, and gets no pause.
   */
  pause(roundMs: number): Promise<void> {
    const rounds = Math.min(4 ** this.pauses++ - 1, 64);
    return sleep(Math.random() * Math.min(rounds * roundMs, MAX_PAUSE_MS));
  }

  private count(key: string): number {
    const count = (this.counts.get(key) ?? 0) + 1;
    this.counts.set(key, count);
    return count;
  }
}
