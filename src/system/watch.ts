import { type FSWatcher, watch } from "node:fs";

/** Some file systems send no events, and a folder may not exist yet. */
const SAFETY_NET_MS = 1000;

/** Wakes a loop when something in the given folders changes. It may also wake for nothing. */
export class Watcher {
  private readonly watchers = new Map<string, FSWatcher>();
  private changed = false;
  private resume: (() => void) | undefined;

  /** Watching starts here, so a change between a check and the next `wait` is not missed. */
  constructor(
    private readonly directories: readonly string[],
    private readonly signal?: AbortSignal,
  ) {
    this.attach();
    signal?.addEventListener("abort", this.wake);
  }

  readonly wake = (): void => {
    this.changed = true;
    this.resume?.();
  };

  async wait(atMostMs = SAFETY_NET_MS): Promise<void> {
    if (!this.changed && !this.signal?.aborted) {
      const timer = setTimeout(this.wake, Math.min(atMostMs, SAFETY_NET_MS));
      await new Promise<void>((resolve) => {
        this.resume = resolve;
      });
      clearTimeout(timer);
    }
    this.signal?.throwIfAborted();
    this.changed = false;
    this.attach();
  }

  close(): void {
    this.detach();
    this.signal?.removeEventListener("abort", this.wake);
  }

  /** Anew each time, because git removes and remakes empty folders of refs. */
  private attach(): void {
    const old = [...this.watchers.values()];
    this.watchers.clear();
    for (const directory of this.directories) {
      try {
        this.watchers.set(directory, watch(directory, this.wake).on("error", this.wake));
      } catch {
        // The safety net covers it.
      }
    }
    for (const watcher of old) watcher.close();
  }

  private detach(): void {
    for (const watcher of this.watchers.values()) watcher.close();
    this.watchers.clear();
  }
}
