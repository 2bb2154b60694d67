import { expect } from "vitest";

/** The group of the latest command in a workstream. */
export const lastGroup = async (repo, workstream = "app") =>
  (await repo.mu("undo -n 1 -w", workstream)).items[0].group;

/** Every task with its notes. An undo is itself an update, so `updatedAt` is left out. */
export async function planOf(repo, workstream = "app") {
  const { stdout } = await repo.run("task export -w", workstream);
  return stdout.replace(/"updatedAt":"[^"]+"/g, "");
}

export async function importTasks(repo, tasks, workstream = "app") {
  const input = JSON.stringify(tasks);
  const result = await repo.start("git-mu", ["task", "import", "-", "-w", workstream], { input });
  expect(result).toMatchObject({ exitCode: 0 });
}

/** Git finds no damage, and every log gives its stored state and its index. */
export async function expectSound(repo, story = "") {
  const [fsck, doctor] = await Promise.all([
    repo.tryGit("fsck --strict --no-dangling"),
    repo.attempt("doctor --deep"),
  ]);
  expect(fsck, `${story} ${fsck.stderr}`).toMatchObject({ exitCode: 0, stdout: "" });
  const findings = doctor.json.items.filter(({ check }) => ["store", "history"].includes(check));
  expect(findings, `${story} ${JSON.stringify(findings)}`).toMatchObject([
    { level: "ok" },
    { level: "ok" },
  ]);
  expect(doctor.exitCode).toBe(0);
}

/** Runs a step exactly as it was printed. */
export async function follow(repo, { command }) {
  expect(await repo.start("sh", ["-c", command])).toMatchObject({ exitCode: 0 });
}
