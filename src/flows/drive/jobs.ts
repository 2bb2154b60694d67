import { asMuError, type MuError } from "../../model/errors.ts";
import { failedAgain, isPausing, isSpent, type Tries } from "./tries.ts";

/** Refusals that only mean that the plan has moved on. */
const OVERTAKEN =
  /^(task_(owned|blocked|not_found)|wrong_state|own_review|at_ceiling|ground_taken)$/;

/** What a run has under way, by key, and what has kept failing. */
export class Jobs {
  private readonly running = new Map<string, Promise<void>>();
  private readonly failures = new Map<string, Tries>();

  constructor(private readonly onEnd: () => void) {}

  get size(): number {
    return this.running.size;
  }

  /** One of them failed, and will be tried again. */
  get isPausing(): boolean {
    return [...this.failures.values()].some(isPausing);
  }

  has = (key: string): boolean => this.running.has(key);

  get keys(): string[] {
    return [...this.running.keys()];
  }

  get failing(): (Tries & { key: string })[] {
    return [...this.failures].map(([key, tries]) => ({ key, ...tries }));
  }

  mayStart(key: string): boolean {
    const tries = this.failures.get(key);
    return !this.has(key) && !isPausing(tries) && !isSpent(tries);
  }

  start(key: string, job: () => Promise<unknown>): void {
    const ended = job().then(
      () => void this.failures.delete(key),
      (thrown) => {
        const error = asMuError(thrown);
        if (OVERTAKEN.test(error.code)) return void this.failures.delete(key);
        this.failures.set(key, failedAgain(this.failures.get(key), error));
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
