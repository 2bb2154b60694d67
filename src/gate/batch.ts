import { protectedPaths } from "../config/gates.ts";
import { type Picked, type Picker, withTrailers } from "../git/pick.ts";
import { gitLines } from "../git/run.ts";
import type { Candidate } from "../model/holds.ts";
import { someOf } from "../model/text.ts";
import { trailersFor } from "./arrivals.ts";
import { pathMatcher } from "./paths.ts";
import type { Ledger } from "./verify.ts";
import { weakening } from "./weakening.ts";

/** The target with a task's work on it, after that of the tasks ahead. */
export interface Stacked {
  /** Null for the target itself. */
  candidate: Candidate | null;
  commit: string;
  tree: string;
  /** The paths that it changes outside the task's `files`. */
  outside: string[];
}

export interface Refusal {
  kind: "conflict" | "protected" | "gate";
  reason: string;
  /** What the task's next owner needs besides. */
  evidence?: string;
}

export interface Batch {
  steps: Stacked[];
  refused: (Refusal & { candidate: Candidate; ahead: Stacked[] })[];
  /** Left out because a task that they need is not in the batch. */
  waiting: { candidate: Candidate; reason: string }[];
}

/** Picks tasks onto the target. It keeps each result, so a rebuilt batch reuses its commits. */
export class BatchBuilder {
  private readonly made = new Map<string, Stacked | Refusal>();

  constructor(
    private readonly ledger: Ledger,
    private readonly picker: Picker,
    private readonly workstream: string,
    readonly base: Stacked,
  ) {}

  async build(candidates: readonly Candidate[]): Promise<Batch> {
    const batch = await this.stackAll(candidates);
    const placed = new Set(batch.steps.map(({ candidate }) => candidate?.task.id));
    for (const { candidate } of batch.steps) {
      const absent = candidate?.fixes.find(({ id }) => !placed.has(id));
      if (!candidate || !absent) continue;
      // A fix comes after its task, so only now is it known to be missing.
      const refused = batch.refused.filter((each) => each.candidate.task.id === absent.id);
      const rest = await this.build(
        candidates.filter((each) => each !== candidate && each !== refused[0]?.candidate),
      );
      return {
        steps: rest.steps,
        refused: [...refused, ...rest.refused],
        waiting: [
          { candidate, reason: `needs its fix ${absent.name} to land with it` },
          ...rest.waiting,
        ],
      };
    }
    return batch;
  }

  private async stackAll(candidates: readonly Candidate[]): Promise<Batch> {
    const batch: Batch = { steps: [], refused: [], waiting: [] };
    const placed = new Set<string>();
    for (const candidate of candidates) {
      const absent = candidate.needs.find(({ id }) => !placed.has(id));
      if (absent) {
        batch.waiting.push({ candidate, reason: `needs ${absent.name} to land first` });
        continue;
      }
      const onto = batch.steps.at(-1) ?? this.base;
      const key = `${onto.commit} ${candidate.task.id}`;
      const result = this.made.get(key) ?? (await this.stack(onto, candidate));
      this.made.set(key, result);
      if ("kind" in result) {
        batch.refused.push({ ...result, candidate, ahead: [...batch.steps] });
      } else {
        batch.steps.push(result);
        placed.add(candidate.task.id);
      }
    }
    return batch;
  }

  private async stack(onto: Stacked, candidate: Candidate): Promise<Stacked | Refusal> {
    const { repo, objects, rules } = this.ledger;
    const picked = await this.pick(onto, candidate);
    if ("conflicts" in picked) {
      return { kind: "conflict", reason: `conflicts in ${someOf(picked.conflicts, 20)}` };
    }
    const { tree } = await objects.commit(picked.head);
    // Commits that cancel out, or that the target has already, add nothing.
    if (tree === onto.tree) return { ...onto, candidate, outside: [] };

    const [guarded, ground] = [protectedPaths(await rules.policy()), candidate.task.files];
    // The picked change counts, not the task's own: a merge may follow a rename.
    const diff = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", onto.tree, tree];
    const changed = guarded.length + ground.length > 0 ? await gitLines(repo, diff) : [];
    const touched = guarded.length > 0 ? changed.filter(await pathMatcher(guarded)) : [];
    if (touched.length > 0) {
      return { kind: "protected", reason: `changes protected paths: ${someOf(touched, 20)}` };
    }
    const weakened = await weakening(rules, picked.head);
    if (weakened) return { kind: "protected", reason: weakened };
    const isOwn = ground.length > 0 ? await pathMatcher(ground) : () => true;
    return {
      candidate,
      commit: picked.head,
      tree,
      outside: changed.filter((path) => !isOwn(path)),
    };
  }

  private async pick(onto: Stacked, { task, work }: Candidate): Promise<Picked> {
    const trailers = trailersFor(this.workstream, task, work);
    // A range given to `close --commits` may reach down into the work that it was built on.
    const footings = new Set(work.builtOn.map(({ head }) => head));
    const last = work.commits.findLastIndex((commit) => footings.has(commit));
    const picked = await this.picker.pick(onto.commit, work.commits.slice(last + 1), trailers);
    if ("head" in picked) return picked;
    // Commits may conflict one by one and not as a whole, as when the target has them squashed.
    const whole = await this.picker.merge(onto.commit, work.commits[last] ?? work.base, work.head);
    if ("conflicts" in whole) return whole;
    const { author } = await this.picker.describe(work.head);
    return {
      head: await this.picker.commitAs(
        whole.tree,
        onto.commit,
        withTrailers(task.title, trailers),
        author,
      ),
    };
  }
}
