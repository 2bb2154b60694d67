import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Settings } from "../../src/config/settings.ts";
import { swapRefFile } from "../../src/git/ref-file.ts";
import { RefWriter } from "../../src/git/ref-writer.ts";
import { findRepository } from "../../src/git/repository.ts";
import { Database } from "../../src/store/database.ts";
import { test } from "../support/fixtures.ts";

const REF = "refs/mu/swapped";

async function prepared(world) {
  const repo = await world.init();
  const first = await repo.git("rev-parse HEAD");
  await repo.commit({ two: "2" });
  await repo.git("update-ref", REF, first);
  const [found, second] = [
    await findRepository(repo.path, repo.env),
    await repo.git("rev-parse HEAD"),
  ];
  return { repo, found, first, second, now: () => repo.git("rev-parse", REF) };
}

async function throughGit(found, update) {
  const writer = new RefWriter(found);
  return writer.update(update).finally(() => writer.close());
}

test.for([swapRefFile, throughGit])(
  "$name moves a ref only from what it holds",
  async (swap, { world }) => {
    const { repo, found, first, second, now } = await prepared(world);
    const tree = await repo.git("rev-parse HEAD^{tree}");

    expect(await swap(found, { ref: REF, from: tree, to: second })).toBe(false);
    expect(await swap(found, { ref: REF, from: null, to: second })).toBe(false);
    expect(await now()).toBe(first);
    await repo.git("pack-refs --all");
    expect(await swap(found, { ref: REF, from: first, to: second })).toBe(true);
    // The packed value is now out of date.
    expect(await swap(found, { ref: REF, from: first, to: tree })).toBe(false);
    expect(await now()).toBe(second);
    await repo.git("update-ref -d", REF);
    expect(await swap(found, { ref: REF, from: second, to: first })).toBe(false);
    expect(await repo.git("for-each-ref refs/mu")).toBe("");
    expect(existsSync(join(repo.path, `.git/${REF}.lock`))).toBe(false);
  },
);

test("a ref that git has locked, or that is symbolic, is left to git", async ({ world }) => {
  const { repo, found, first, second, now } = await prepared(world);
  repo.write({ [`.git/${REF}.lock`]: "held" });
  await repo.git("symbolic-ref refs/mu/link refs/heads/main");

  expect(swapRefFile(found, { ref: REF, from: first, to: second })).toBe(false);
  expect(swapRefFile(found, { ref: "refs/mu/link", to: first })).toBe(false);

  expect([await now(), repo.read(`.git/${REF}.lock`)]).toEqual([first, "held"]);
  expect(await repo.git("symbolic-ref refs/mu/link")).toBe("refs/heads/main");
});

test("a reflog is kept, and a ref is never moved to a missing object", async ({ world }) => {
  const { repo, found, first, second, now } = await prepared(world);
  const database = new Database(found);
  const move = (to) => database.moveRefs(new Settings([]), { ref: REF, to });

  await expect(move("1".repeat(40))).rejects.toThrow("nonexistent object");
  expect(await now()).toBe(first);
  await repo.git("update-ref --create-reflog", REF, second);
  await move(first);
  database.close();

  expect(await repo.git("reflog --format=%H", REF)).toBe(`${first}\n${second}`);
});
