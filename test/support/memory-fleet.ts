import { createHash } from "node:crypto";
import { Draft } from "../../src/model/draft.ts";
import { requireLive } from "../../src/model/lookup.ts";
import { Plan } from "../../src/model/plan.ts";
import { replay } from "../../src/model/replay.ts";
import { diverge } from "../../src/model/replay-history.ts";
import { EMPTY_STATE } from "../../src/model/state.ts";

const idFor = (text) => createHash("sha1").update(text).digest("hex").slice(0, 16);

/** Replicas and a remote as plain values. It merges with the product's code, in place of git. */
export class MemoryFleet {
  commits = new Map();
  tips = [];
  remote = null;

  state(replica) {
    return this.stateAt(this.tips[replica]);
  }

  chain() {
    const ops = [];
    for (let node = this.commits.get(this.remote); node; node = this.commits.get(node.parents[0])) {
      ops.unshift(node.op);
    }
    return ops;
  }

  write(replica, edit) {
    const { commit, result } = this.build(replica, [this.tips[replica] ?? []].flat(), edit);
    this.tips[replica] = commit;
    return result;
  }

  async claim(replica, edit) {
    await this.pull(replica);
    const result = this.write(replica, edit);
    this.remote = this.tips[replica];
    return result;
  }

  /** A crash may come before the merge is kept, before the push, or after it. */
  async sync(replica, fault = "sync", moment = 0) {
    if (fault === "crash" && moment % 3 === 0) return;
    await this.pull(replica);
    if (fault === "lostPush" || (fault === "crash" && moment % 3 === 1)) return;
    this.remote = this.tips[replica];
  }

  wipe() {
    this.remote = null;
  }

  async pull(replica) {
    const [ours, theirs] = [this.tips[replica] ?? null, this.remote];
    if (!theirs) return;
    const only = await diverge(async (commit) => this.commits.get(commit), ours, theirs);
    if (only.isAhead) return;
    const opsOf = (nodes) => nodes.filter(({ parents }) => parents.length < 2).map(({ op }) => op);
    const sides = {
      ours: opsOf(only.ours),
      theirs: opsOf(only.theirs),
      ourState: this.stateAt(ours),
    };
    const merge = { intent: "sync.merge", anyLife: true, apply: (plan) => replay(plan, sides) };
    this.tips[replica] =
      only.ours.length > 0
        ? this.build(replica, [theirs, ours], merge, only.ours.length).commit
        : theirs;
  }

  stateAt(commit) {
    return this.commits.get(commit)?.state ?? new Draft(EMPTY_STATE);
  }

  build(replica, parents, { intent, anyLife, apply }, merged = 0) {
    const base = this.stateAt(parents[0]);
    const id = idFor(`op ${this.commits.size}`);
    // Each replica's clock is wrong by a different amount.
    const at = 1000 + this.commits.size + ((replica * 37) % 100);
    const who = { actor: `actor-${replica}`, clone: idFor(`clone ${replica}`) };
    const plan = new Plan("app", base, { id, group: id, at, ...who });
    if (!anyLife) requireLive(plan);
    const result = apply(plan);
    if (plan.changes.length === 0 && !merged) return { commit: parents[0], result };
    const count = (this.commits.get(parents[0])?.count ?? 0) + merged + 1;
    const generation = plan.state.workstream.life?.generation ?? 0;
    const op = { ...plan.op, intent, generation, count, changes: plan.changes };
    const state = new Draft(EMPTY_STATE, base.delta(), plan.state.delta());
    this.commits.set(id, { commit: id, parents, count, op, state });
    return { commit: id, result };
  }
}
