import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test as base } from "./fixtures.ts";

/** A clone that has synced with `origin`. */
export async function joined(world, remote, name, ...flags) {
  const clone = await world.clone(remote, name, ...flags);
  await clone.mu("sync origin");
  return clone;
}

export const test = base.extend({
  /** `repo`, sharing the tasks `parser` and `cache` through `remote`. */
  ann: async ({ repo, remote: _remote }, use) => {
    await repo.add("parser");
    await repo.add("cache");
    await repo.mu("sync origin");
    await use(repo);
  },
  /** A second clone that has them. */
  bob: async ({ world, remote, ann: _ann }, use) => use(await joined(world, remote, "bob")),
});

/** The same clone, with its clock a day behind. */
export function aDayLate(world, clone) {
  world.write({ "slow-clock.cjs": "const { now } = Date; Date.now = () => now() - 864e5;" });
  return clone.with({ NODE_OPTIONS: `--require ${world.path}/slow-clock.cjs` });
}

/** Writes a shell script, and gives its path. */
export function script(place, name, body) {
  place.write({ [name]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(place.path, name), 0o755);
  return join(place.path, name);
}

/** Gives a function that ends the fault. */
export function refusePushes(remote, body = "echo 'closed for the night' >&2; exit 1") {
  const hook = script(remote, "hooks/pre-receive", body);
  return () => rmSync(hook);
}

/** The remote takes this clone's pushes, and the connection ends before it says so. */
export async function dropAfterPush(clone, afterwards = "") {
  const wrapper = script(
    clone,
    ".git/drop-after-push",
    `git receive-pack --advertise-refs "$1"
git receive-pack --stateless-rpc "$1" >/dev/null
${afterwards}
exit 1`,
  );
  await clone.git("config remote.origin.receivepack", wrapper);
  return () => clone.git("config --unset remote.origin.receivepack");
}

export async function refsOf(place, prefix = "refs/mu") {
  return (await place.git("for-each-ref --format=%(refname)", prefix)).split("\n").filter(Boolean);
}

export const tipOf = (place, workstream = "app") =>
  place.git("rev-parse", `refs/mu/ws/${workstream}`);
