import { asMuError, type MuError } from "../../model/errors.ts";
import { Tries } from "./tries.ts";

/** Refusals that only mean that the plan has moved on. */
const OVERTAKEN =
  /^(task_(owned|blocked|not_found)|wrong_state|own_review|at_ceiling|ground_taken)$/;

/** What a run has under way, by key, and what has kept failing. */
export class Jobs {
  private readonly running = new Map<string, Promise<void>>();
  private readonly failures = new Map<string, { error: MuError; tries: Tries }>();

  constructor(private readonly onEnd: () => void) {}

  get size(): number {
    return this.running.size;
  }

  /** One of them failed, and will be tried again. */
  get isPausing(): boolean {
    return [...this.failures.values()].some(({ tries }) => tries.isPausing);
  }

  has = (key: string): boolean => this.running.has(key);

  get keys(): string[] {
    return [...this.running.keys()];
  }

  get failing(): { key: string; error: MuError }[] {
    return [...this.failures].map(([key, { error }]) => ({ key, error }));
  }

  mayStart(key: string): boolean {
    const tries = this.failures.get(key)?.tries;
    return !this.has(key) && !tries?.isPausing && !tries?.isSpent;
  }

  start(key: string, job: () => Promise<unknown>): void {
    const ended = job().then(
      () => void this.failures.delete(key),
      (thrown) => {
        const error = asMuError(thrown);
        if (OVERTAKEN.test(error.code)) return void this.failures.delete(key);
        const tries = this.failures.get(key)?.tries ?? new Tries();
        // Each try would leave one more agent at that dialog.
        if (error.code === "agent_dialog") tries.giveUp();
        else tries.failed();
        this.failures.set(key, { error, tries });
      },
    );
    this.running.set(
      key,
      ended.finally(() => {
        this.running.delete(key);
        this.onEnd();
      }),
    );
  }

  /** Gives those that `where` picks a fresh start. */
  forgive(where: (error: MuError, key: string) => boolean): void {
    for (const { key, error } of this.failing) if (where(error, key)) this.failures.delete(key);
  }

  async finish(): Promise<void> {
    await Promise.all(this.running.values());
  }
}
