import type { Picker } from "../git/pick.ts";
import { readRef } from "../git/refs.ts";
import { mergeBase } from "../git/revisions.ts";
import { gitLines } from "../git/run.ts";
import { fullName } from "../model/lookup.ts";
import type { Layer } from "../model/stack.ts";
import type { Task, Work } from "../model/task.ts";
import { LOCAL_REFS } from "../store/format.ts";
import type { Ledger } from "./verify.ts";

export function trailersFor(workstream: string, task: Task, { head }: Work): string[] {
  return [`Mu-Task: ${fullName({ workstream }, task)}`, `Mu-Work: ${head}`];
}

/** Keeps the batch that went to a branch, which a host may delete once it has merged it. */
export const proposalRef = (branch: string): string =>
  `${LOCAL_REFS}proposed/${Buffer.from(branch).toString("hex").slice(-200)}`;

/** A squash merge indents the messages that it gathers, or makes a list of them. */
const TRAILER = /^[ \t*-]*Mu-(Task|Work):[ \t]*(\S+)/gm;

/** Recognises work that the target has, however it got there. */
export class Arrivals {
  private readonly logs = new Map<string, Promise<Map<string, string>>>();
  private readonly branches = new Map<string, Promise<Map<string, string>>>();

  constructor(
    private readonly ledger: Ledger,
    private readonly picker: Picker,
    private readonly workstream: string,
    private readonly tip: string,
  ) {}

  /** The target's newest commit that names this work, or the tip if its branch was merged. */
  async byName({ task, work }: Layer): Promise<string | undefined> {
    const marks = await this.marksSince(work.base);
    const { branch } = task.progress;
    const commit =
      marks.get(work.head) ?? marks.get(fullName({ workstream: this.workstream }, task));
    if (commit || !branch) return commit;
    if (!this.branches.has(branch)) this.branches.set(branch, this.marksIfMerged(branch));
    return (await this.branches.get(branch))?.has(work.head) ? this.tip : undefined;
  }

  /** Those of these commits that are in the target's own history, as after a merge by hand. */
  async inHistory(heads: string[]): Promise<Set<string>> {
    if (heads.length === 0) return new Set();
    const input = [...heads, `^${this.tip}`, ""].join("\n");
    const outside = new Set(await gitLines(this.ledger.repo, ["rev-list", "--stdin"], { input }));
    return new Set(heads.filter((head) => !outside.has(head)));
  }

  /** Whether the target has all of the change from one commit to another. */
  async hasContent(base: string, head: string, at = this.tip): Promise<boolean> {
    const merged = await this.picker.merge(at, base, head);
    return "tree" in merged && merged.tree === (await this.ledger.objects.commit(at)).tree;
  }

  /** The same, at any time since `base`: later commits may have edited what a squash brought in. */
  private async hadContent(base: string, head: string): Promise<boolean> {
    const { repo } = this.ledger;
    const [path] = await gitLines(repo, ["diff-tree", "-r", "-z", "--name-only", base, head]);
    const walk = ["rev-list", "--first-parent", "--reverse", this.tip, `^${base}`, "--"];
    for (const at of [
      this.tip,
      ...(path ? await gitLines(repo, [...walk, `:(top,literal)${path}`]) : []),
    ]) {
      if (await this.hasContent(base, head, at)) return true;
    }
    return false;
  }

  /** By work head, or by task name where a commit gives no head: the commit that says so. */
  marksSince(base: string | null): Promise<Map<string, string>> {
    const marks = this.logs.get(base ?? "") ?? this.readMarks(this.tip, base);
    this.logs.set(base ?? "", marks);
    return marks;
  }

  private async marksIfMerged(branch: string): Promise<Map<string, string>> {
    const proposed = await readRef(this.ledger.repo, proposalRef(branch));
    const base = proposed && (await mergeBase(this.ledger.repo, this.tip, proposed));
    const isMerged = proposed && base && (await this.hadContent(base, proposed));
    return isMerged ? this.readMarks(proposed, base) : new Map();
  }

  private async readMarks(head: string, base: string | null): Promise<Map<string, string>> {
    const marks = new Map<string, string>();
    if (head === base) return marks;
    const flags = ["-z", "--reverse", "--format=%H%n%B", "--no-show-signature", "--grep=Mu-Task:"];
    const range = base ? [head, `^${base}`] : [head];
    for (const entry of await gitLines(this.ledger.repo, ["log", ...flags, ...range, "--"])) {
      const trailers = [...entry.matchAll(TRAILER)];
      const kind = trailers.some(([, key]) => key === "Work") ? "Work" : "Task";
      for (const [, key, value = ""] of trailers) {
        if (key === kind) marks.set(value, entry.slice(0, entry.indexOf("\n")));
      }
    }
    return marks;
  }
}
