import { expect } from "vitest";
import { fastImportWriter } from "../../src/git/fast-import-writer.ts";
import { looseWriter } from "../../src/git/loose-writer.ts";
import { ObjectReader } from "../../src/git/objects.ts";
import { findRepository } from "../../src/git/repository.ts";
import { test } from "../support/fixtures.ts";

const author = { name: "An <odd>\nname", email: "a@example.com", at: 1_800_000_000_123 };
const files = (entries) =>
  new Map(
    Object.entries(entries).map(([path, text]) => [path, text === null ? null : Buffer.from(text)]),
  );

async function history(world, makeWriter) {
  const repo = await world.init(makeWriter.name);
  const found = await findRepository(repo.path, repo.env);
  const objects = new ObjectReader(found);
  const write = (parents, entries) =>
    makeWriter(found, objects)({ parents, files: files(entries), message: "é\n", author });

  const first = await write([], { "a/b/c": "1", "a.b": "2", "a-b": "", "gone/x": "3" });
  const side = await write([], { other: "4" });
  const merge = await write([first, side], { "a/d": "5", "gone/x": null, "never/there": null });
  objects.close();

  expect(await repo.files(merge)).toEqual(["a-b", "a.b", "a/b/c", "a/d"]);
  expect(await repo.git("for-each-ref --format=%(refname)")).toBe("refs/heads/main");
  expect((await repo.tryGit("fsck --strict --no-dangling", merge)).stderr).toBe("");
  return merge;
}

test("both writers make the same valid commits, and move no ref", async ({ world }) => {
  expect(await history(world, looseWriter)).toBe(await history(world, fastImportWriter));
});
