import { expect, vi } from "vitest";
import { test } from "../support/fixtures.ts";

test("a wait spans workstreams, and --first ends at the first close", async ({ repo }) => {
  await repo.add("a");
  await repo.add("scratch/b");
  const first = repo.attempt("task wait a scratch/b --first --timeout 10m");
  const both = repo.attempt("task wait a,scratch/b");

  await repo.finish("scratch/b", { "b.txt": "b" });
  const { json } = await first;
  await repo.mu("task close a");

  expect(json).toMatchObject({
    firing: { name: "b", commits: [expect.any(String)] },
    timedOut: false,
  });
  expect(await both).toMatchObject({ exitCode: 0, json: { firing: null, pending: [] } });
});

test("a wait times out with exit 5, and a closed task fires at once", async ({ repo }) => {
  await repo.add("a");
  await repo.mu("task claim a");

  expect(await repo.attempt("task wait --timeout 0.5")).toMatchObject({
    exitCode: 5,
    json: { timedOut: true },
  });
  await repo.mu("task close a");
  expect((await repo.mu("task wait a --first --timeout 0.001")).firing.name).toBe("a");
});

test("log --tail and state --watch follow writes, across packed refs", async ({ repo }) => {
  const tail = repo.start("git-mu", ["log", "--tail", "--json"]);
  const watch = repo.start("git-mu", ["state", "--watch", "--json"]);
  const documents = ({ output }) =>
    output.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });
  try {
    await eventually(() => expect(documents(tail)).toHaveLength(1));
    await repo.add("a");
    await repo.git("pack-refs --all");
    await repo.add("b");

    await eventually(() =>
      expect(
        documents(tail)
          .map(({ summary }) => summary)
          .slice(1),
      ).toEqual(["add a: Do a", "add b: Do b"]),
    );
    await eventually(() => expect(documents(watch).at(-1).counts.total).toBe(2));
  } finally {
    tail.child.kill();
    watch.child.kill();
  }
});
