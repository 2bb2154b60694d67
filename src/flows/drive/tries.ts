const PAUSES_MS = [500, 2000];

/** Paces something that may fail for a moment, as a remote does, and gives up on what keeps failing. */
export class Tries {
  private failures = 0;
  private resumeAt = 0;

  get isPausing(): boolean {
    return Date.now() < this.resumeAt;
  }

  get isSpent(): boolean {
    return this.failures > PAUSES_MS.length;
  }

  /** False once it has given up. */
  failed(): boolean {
    this.resumeAt = Date.now() + (PAUSES_MS[this.failures++] ?? 0);
    return !this.isSpent;
  }

  giveUp(): void {
    this.failures = Number.POSITIVE_INFINITY;
  }

  succeeded(): void {
    this.failures = 0;
    this.resumeAt = 0;
  }
}
