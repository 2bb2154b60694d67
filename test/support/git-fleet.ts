import { setTimeout as sleep } from "node:timers/promises";
import { Context, closeSession, openSession } from "../../src/flows/context.ts";
import { openLink } from "../../src/flows/share/publish.ts";
import { syncAll } from "../../src/flows/share/sync.ts";
import { writeConfirmed } from "../../src/sync/confirm.ts";
import { dropAfterPush, refusePushes } from "./sharing.ts";
import { World } from "./world.mjs";

const QUIET = { warn() {}, progress() {} };

/** Real clones of a real remote, run by the product's flows in this process. */
export class GitFleet {
  static async create(size) {
    const fleet = new GitFleet();
    const world = World.create();
    await world.git("init --quiet --bare remote.git");
    Object.assign(fleet, { world, remote: world.at("remote.git"), clones: [], sessions: [] });
    for (let i = 0; i < size; i++) {
      const clone = await world.clone("remote.git", `clone-${i}`, "--config", "mu.remote=origin");
      fleet.clones.push(clone);
      fleet.sessions.push(await openSession(clone.path, clone.env));
    }
    fleet.sessions.push(await openSession(fleet.remote.path, fleet.remote.env));
    return fleet;
  }

  context(replica) {
    return new Context(this.sessions.at(replica), QUIET);
  }

  async state(replica) {
    return (await this.context(replica).store.read("app")).state;
  }

  async chain() {
    const { store } = this.context(-1);
    const records = await (await store.database()).records("app");
    const ops = [];
    let commit = (await store.tips()).get("app");
    for (; commit; [commit] = (await records.objects.commit(commit)).parents) {
      ops.unshift(await records.op(commit));
    }
    return ops;
  }

  write(replica, edit) {
    return this.context(replica).write("app", edit);
  }

  async claim(replica, edit) {
    return writeConfirmed(await openLink(this.context(replica), "origin"), "app", edit);
  }

  async sync(replica, fault, moment) {
    if (fault === "crash") return this.crash(this.clones[replica], moment);
    const mend =
      (fault === "lostPush" && refusePushes(this.remote)) ||
      (fault === "lostAnswer" && (await dropAfterPush(this.clones[replica])));
    const { problems } = await syncAll(this.context(replica));
    if (mend) await mend();
    if (problems.length > 0 && fault !== "lostPush") throw problems[0].error;
  }

  async crash(clone, moment) {
    const running = clone.start("git-mu", ["sync"]);
    await Promise.race([running, sleep(40 + moment * 3)]);
    running.child.kill("SIGKILL");
    await running;
  }

  async wipe() {
    await this.remote.git("update-ref -d refs/mu/ws/app");
  }

  async close() {
    await Promise.all(this.sessions.map(closeSession));
    this.world.remove();
  }
}
