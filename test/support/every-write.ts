import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { range } from "./world.mjs";

const groupOf = (intent) => async (repo) => [
  (await repo.mu("log -w app --intent", intent)).items.at(-1).group,
];
const writeIn = (agent, action) => async (repo) => {
  await action(repo.at((await repo.mu("workspace path", agent)).path));
  return [];
};
async function bobsRescue(repo) {
  // Finishes a free that was killed. Exit 3 means that it had finished.
  expect([0, 3]).toContain((await repo.attempt("workspace free bob")).exitCode);
  const [{ ref }] = (await repo.mu("rescue list")).items;
  expect(await repo.files(ref)).toContain("spike");
  return [ref];
}

/**
 * A workstream's whole life, through each verb that writes. `prepare` gives more arguments. A step
 * marked `once` would write again, or be refused, if repeated after it took effect.
 */
export const STEPS = [
  { run: "init" },
  { run: "push" },
  { run: "workstream init app" },
  { run: "task add a -t First --note why", once: true },
  { run: "task add b -t Second --triage", once: true },
  { run: "task import ../tasks.json" },
  { run: "task note a found", once: true },
  { run: "task update a -i 90" },
  { run: "task accept b" },
  { run: "task block b --by a" },
  { run: "task park b --why later" },
  { run: "task unpark b" },
  { run: "log wave", once: true },
  { run: "task claim a --for ann" },
  { run: "task release a" },
  { run: "sync origin" },
  { run: "workspace create ann" },
  { run: "task claim a --for ann" },
  { run: "workspace refresh ann" },
  { run: "workspace create bob" },
  {
    run: "workspace free bob",
    prepare: writeIn("bob", (place) => place.write({ spike: "" })),
    once: true,
  },
  { run: "rescue restore", prepare: bobsRescue, once: true },
  { run: "rescue drop --yes", prepare: bobsRescue, once: true },
  { run: "conflicts --ack" },
  { run: "workstream ceiling 3" },
  { run: "task close a", prepare: writeIn("ann", (place) => place.commit({ "a.js": "a\n" })) },
  { run: "gate run" },
  { run: "land" },
  { run: "task unblock b --by a" },
  { run: "task close b" },
  { run: "task open b" },
  { run: "task delete b --yes", once: true },
  { run: "undo --yes", prepare: groupOf("task.delete") },
  { run: "db backup ../saved.bundle --force" },
  { run: "db compact --yes" },
  { run: "rebuild" },
  {
    run: "workstream teardown app --yes",
    prepare: writeIn("ann", (place) => place.write({ draft: "" })),
  },
  { run: "db forget app --yes" },
  { run: "db restore ../saved.bundle" },
];

/** What users see of the plan, less the times and commit ids that differ from run to run. */
export async function observe(repo) {
  const look = `git-mu task export -w app; git for-each-ref --format='%(refname)' refs/mu/ws
    git log --format=%s refs/mu/ws/app -- | grep ^message`;
  const { stdout } = await repo.start("sh", ["-c", look]);
  return stdout.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z|\b[0-9a-f]{10,}\b/g, "");
}

/** Gives a function that makes a fresh repository, with a gate and a remote, for the steps. */
export async function template(world) {
  const place = world.at("template");
  place.write({ "tasks.json": JSON.stringify(range(80).map((i) => ({ name: `t${i}` }))) });
  const repo = await world.init("template/repo");
  await repo.commit({ ".muconfig": '[mu "gate.test"]\n\tcommand = true\n' });
  await world.addRemote(repo, "template/remote.git");
  let copies = 0;
  return async () => {
    const copy = world.at(`copy-${++copies}`);
    cpSync(place.path, copy.path, { recursive: true });
    await copy.at("repo").git("remote set-url origin", join(copy.path, "remote.git"));
    return copy.at("repo");
  };
}

export const wordsOf = async (repo, { run, prepare }) => [
  ...run.split(" "),
  ...((await prepare?.(repo)) ?? []),
];
