import { delimiter, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BROKEN, gateTarget, review, trailersOn, writeScript } from "../support/shipping.ts";
import { World } from "../support/world.mjs";

const RUNS = Number(process.env.MU_TEST_HISTORIES ?? 14);

const change = fc.constantFrom("good", "good", "good", "broken", "clash", "left", "right");
const which = fc.nat(20);
const action = (kind, fields) => fc.record({ kind: fc.constant(kind), ...fields });
const add = action("add", { change, on: fc.option(which, { freq: 2 }), reviewed: fc.boolean() });
const actions = fc.oneof(
  add,
  action("judge", { which, approve: fc.boolean() }),
  action("redo", { which, change }),
  action("land", { max: fc.constantFrom(1, 2, 16) }),
  action("kill", { at: fc.integer({ min: 1, max: 70 }) }),
  action("kill", { at: fc.constantFrom("push", "commit-tree", "clean") }),
);
const histories = fc.tuple(
  fc.array(add, { minLength: 3, maxLength: 4 }),
  fc.array(actions, { minLength: 8, maxLength: 12 }),
);

/** Stands in for git, and kills the land that called it once the chosen command has run. */
const KILLER = `PATH=\${PATH#*:}
echo >>"$HOME/calls"
case " $* " in *" $KILL_AT "*) ;; *) [ $(wc -l <"$HOME/calls") = "$KILL_AT" ] || exec git "$@" ;; esac
case " $* " in *" --stdin "*|*" --batch "*) ;; *) git "$@" ;; esac
kill -9 "$(cat "$HOME/pid")"`;

/** A project whose workers and reviewers do as a history says, and which remembers what must not land. */
class Project {
  tasks = [];
  /** The marks of attempts that were rejected or replaced before they reached the target. */
  forbidden = new Set();
  attempts = 0;
  kills = 0;

  constructor(world, repo, remote) {
    Object.assign(this, { world, repo, remote });
  }

  async add({ change, on, reviewed }) {
    const under = on === null ? undefined : this.tasks[on % this.tasks.length];
    const isDone = under && (await this.repo.task(under.name)).substate === "done";
    const task = { name: `t${this.tasks.length}`, under: isDone ? under : undefined, reviewed };
    await this.repo.add(task.name, ...(isDone ? ["-b", under.name] : []));
    if (reviewed) await this.repo.add(`${task.name}-review`, "--reviews", task.name);
    this.tasks.push(task);
    await this.work(task, change);
  }

  /** Each attempt starts afresh, so that nothing of an earlier one has a right to land. */
  async work(task, change) {
    const claim = await this.repo.attempt(
      "task claim",
      task.name,
      "--for",
      task.name,
      "--workspace",
    );
    if (claim.exitCode === 4) return;
    const workspace = this.repo.at(claim.json.path);
    const wasStopped = (await workspace.tryGit("cherry-pick --abort")).exitCode === 0;
    const isCarried = !wasStopped && (await workspace.git("log -1 --format=%s")) === task.mark;
    await workspace.git("reset --hard", isCarried ? "HEAD^" : "HEAD");
    if (task.mark) this.forbidden.add(task.mark);
    task.mark = `attempt-${++this.attempts}.`;
    const extra = {
      broken: { [`${task.name}.js`]: BROKEN },
      clash: { shared: task.mark },
      left: { "left.js": "" },
      right: { "right.js": "" },
    };
    await workspace.commit({ [task.name]: task.mark, ...extra[change] }, task.mark);
    await this.repo.mu("task close", task.name);
  }

  async unlanded(which) {
    const landed = await trailersOn(this.remote);
    const tasks = this.tasks.filter(({ name }) => !landed.includes(name));
    return tasks[which % tasks.length];
  }

  async judge({ which, approve }) {
    const task = await this.unlanded(which);
    if (!task?.reviewed || (await this.repo.task(task.name)).substate !== "done") return;
    await this.repo.mu("task open", `${task.name}-review`);
    await review(
      this.repo,
      `${task.name}-review`,
      ...(approve ? [] : ["--as", "rejected", "--why", "No"]),
    );
    if (approve) task.approved = task.mark;
    else this.forbidden.add(task.mark);
  }

  async redo({ which, change }) {
    const task = await this.unlanded(which);
    if (!task) return;
    await this.repo.mu("task open", task.name);
    if (task.mark) this.forbidden.add(task.mark);
    await this.work(task, change);
  }

  async land({ max }) {
    const { exitCode, error } = await this.repo.attempt("land --max", max);
    expect([error, exitCode]).toEqual([undefined, expect.toBeOneOf([0, 4, 8])]);
  }

  async kill({ at }) {
    const PATH = `${join(this.world.path, "killer")}${delimiter}${this.repo.env.PATH}`;
    this.world.write({ "home/calls": "" });
    const { signal } = await this.repo
      .with({ PATH, KILL_AT: `${at}` })
      .start("sh", ["-c", 'echo $$ >"$HOME/pid"; exec git-mu land']);
    if (signal) this.kills++;
  }

  async check() {
    const tips = (await this.remote.git("reflog --format=%H main")).split("\n");
    for (const [i, tip] of tips.slice(0, -1).entries()) {
      expect((await this.repo.mu("verify", tip, "--base", tips[i + 1])).verified).toBe(true);
      expect((await this.remote.tryGit("grep -q BROKEN", tip, "--", "*.js")).exitCode).toBe(1);
      expect(await this.remote.files(tip)).not.toEqual(
        expect.arrayContaining(["left.js", "right.js"]),
      );
    }
    const history = await this.remote.git("log -p main");
    for (const mark of this.forbidden) expect(history).not.toContain(mark);
    const order = await trailersOn(this.remote);
    expect(order).toEqual([...new Set(order)]);
    for (const { name, under, reviewed, approved, mark } of this.tasks) {
      expect(!!(await this.repo.task(name)).landed).toBe(order.includes(name));
      if (!order.includes(name)) continue;
      if (under) expect(order.slice(0, order.indexOf(name))).toContain(under.name);
      if (reviewed) expect(approved).toBe(mark);
    }
    return order.length;
  }
}

test("through stacks, conflicts, failures, rejections and kills, only verified and wanted work lands", {
  timeout: 3_600_000,
}, async () => {
  let [landed, kills] = [0, 0];
  const property = fc.asyncProperty(histories, async (parts) => {
    const world = World.create();
    const repo = await world.init();
    const remote = await world.addRemote(repo);
    await remote.git("config core.logAllRefUpdates true");
    await repo.mu("workstream init app");
    await gateTarget(repo);
    // Land has to keep its promises with no hook behind it.
    await repo.mu("hooks uninstall");
    writeScript(world, "killer/git", KILLER);

    const project = new Project(world, repo, remote);
    for (const step of [...parts.flat(), { kind: "land", max: 16 }]) await project[step.kind](step);
    landed += await project.check();
    kills += project.kills;
    world.remove();
  });
  await fc.assert(property, { numRuns: RUNS, endOnFailure: true });
  expect(Math.min(landed, kills)).toBeGreaterThan(0);
});
