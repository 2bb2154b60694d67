import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { PROJECT, test } from "../support/fixtures.ts";
import { expectSound } from "../support/recovery.ts";

// The bundle holds every kind of record and change in format 1, a merge, conflicts and gate records.
// The JSON is what each verb said of it when it was written. Never make either again: users'
// repositories will not be.
const fixture = (extension) => join(PROJECT, "test/fixtures", `format-1.${extension}`);

test("a repository written in format 1 opens whole, and can be written to", async ({ world }) => {
  const repo = await world.init();
  await repo.git("fetch --quiet", fixture("bundle"), "refs/mu/*:refs/mu/*");

  const answers = Object.entries(JSON.parse(readFileSync(fixture("json"), "utf8")));
  expect(answers).toHaveLength(10);
  for (const [command, answer] of answers) {
    expect(await repo.mu(command), command).toMatchObject(answer);
  }

  const [{ group }] = (await repo.mu("workstream list --torn-down")).items;
  await repo.mu("undo --yes", group);
  await repo.mu("task note old/second", "Still here");
  await expectSound(repo);
});
