import { expect } from "vitest";
import { range, test } from "../support/fixtures.ts";
import { everyStoredBlob, readStored, writeStored } from "../support/stored.ts";

const REF = "refs/mu/ws/app";

async function onlyShard(repo) {
  const path = (await repo.files(REF)).find((file) => file.startsWith("tasks/"));
  return { path, tasks: readStored(repo, `${REF}:${path}`) };
}

function hasSortedKeys(value) {
  if (typeof value !== "object" || value === null) return true;
  const keys = Object.keys(value);
  const isSorted = Array.isArray(value) || keys.join() === keys.toSorted().join();
  return isSorted && Object.values(value).every(hasSortedKeys);
}

test("a second CBOR library decodes every stored object, and git fsck --strict is clean", async ({
  repo,
}) => {
  await repo.git("config mu.gate.test.command true");
  await repo
    .with({ MU_AGENT_NAME: "<odd>\nname" })
    .add("a", "-e", 0.25, "--note", "🎉".repeat(9000));
  repo.write({ "../bulk.json": JSON.stringify(range(70).map((i) => ({ title: `Bulk ${i}` }))) });
  await repo.mu("task import ../bulk.json");
  await repo.finish("a", { "a.txt": "a" });
  await repo.mu("land");
  await repo.mu("task delete bulk-3 --yes");

  const blobs = await everyStoredBlob(repo, REF, "refs/mu/gates/v1");

  expect(blobs.map(({ path }) => path.split("/")[0])).toEqual(
    expect.arrayContaining(["format", "op", "changes", "workstream", "tasks", "notes"]),
  );
  expect(blobs.filter(({ value }) => !hasSortedKeys(value))).toEqual([]);
  expect(await repo.tryGit("fsck --strict --no-dangling")).toMatchObject({
    exitCode: 0,
    stdout: "",
    stderr: "",
  });
});

test("the format page is enough to find a task and its notes", async ({ repo }) => {
  await repo.add("a", "--note", "hello");

  const { path, tasks } = await onlyShard(repo);
  const [task] = tasks;
  const [file, shard] = [...Buffer.from(task.id, "hex").subarray(-2)].map((byte) =>
    (byte % 64).toString(16).padStart(2, "0"),
  );

  expect(readStored(repo, `${REF}:format`)).toEqual({ version: 1 });
  expect(path).toBe(`tasks/${shard}/${file}`);
  expect(readStored(repo, `${REF}:notes/${shard}/0`)).toMatchObject([
    { task: task.id, content: "hello" },
  ]);
  expect(readStored(repo, `${REF}:op`)).toMatchObject({
    intent: "task.add",
    count: 2,
    changes: [{ kind: "task", id: task.id, before: null, after: { task } }],
  });
});

test("fields, files and changes that this version does not know are kept whole", async ({
  repo,
}) => {
  await repo.add("a");
  const { path, tasks } = await onlyShard(repo);
  const future = { due: 1_900_000_000_000, tags: ["x", { y: 0.5 }] };
  const op = readStored(repo, `${REF}:op`);
  await writeStored(repo, REF, {
    [path]: [{ ...tasks[0], future, progress: { ...tasks[0].progress, future } }],
    op: { ...op, count: 3, future, changes: [{ kind: "sprint", after: 7 }] },
    sprints: future,
  });

  await repo.mu("task update a -i 9");
  await repo.mu("task claim a");

  expect((await onlyShard(repo)).tasks).toMatchObject([
    { impact: 9, future, progress: { future } },
  ]);
  expect(readStored(repo, `${REF}:sprints`)).toEqual(future);
  expect(await repo.mu("log")).toMatchObject({ count: 5, total: 5 });
});

test("a newer format version is refused by name, and left as it is", async ({ repo }) => {
  await repo.add("a");
  const tip = await writeStored(repo, REF, { format: { version: 2 } });

  for (const command of ["task list", "task add b -t B", "workstream init app"]) {
    expect((await repo.attempt(command)).error).toMatchObject({
      error: "newer_format",
      message: expect.stringMatching(/app.*version 2/),
    });
  }
  expect(await repo.git("rev-parse", REF)).toBe(tip);
});

test("a state that breaks the format's rules is refused, never shown", async ({ repo }) => {
  await repo.add("a");
  const { path, tasks } = await onlyShard(repo);
  const [task] = tasks;
  const good = await repo.git("rev-parse", REF);
  const twin = { ...task, id: `${"0".repeat(12)}${task.id.slice(-4)}` };

  for (const [shard, cause] of [
    [Buffer.from([0x82, 0x01]), "not CBOR"],
    [[{ ...task, name: "../../x" }], "name"],
    [[{ ...task, blob: new Uint8Array(1) }], "does not allow"],
    [[twin, task], "two tasks are named a"],
    [[{ ...task, blockedBy: [twin.id] }], "does not exist"],
    [[{ ...task, blockedBy: [task.id] }], "cycle"],
  ]) {
    await writeStored(repo, REF, { [path]: shard });
    expect((await repo.attempt("task list")).error).toMatchObject({
      error: "malformed",
      message: expect.stringContaining(cause),
    });
    await repo.git("update-ref", REF, good);
  }
  expect(await repo.names("task list")).toEqual(["a"]);
});
