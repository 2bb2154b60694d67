import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";

test("a change of git config shows at once, wherever it is made", async ({ world, repo }) => {
  const author = async (from = repo) => {
    // Long enough for the files to count as settled, so that the answer is kept.
    await delay(30);
    return (await from.mu("task note a hello")).note.author;
  };
  await repo.add("a");
  await repo.git("config include.path ../../later.config");
  await repo.git("config http.extraHeader", "Authorization: Bearer s3cret");

  expect(await author()).toBe("Test User");
  expect(repo.read(".git/mu/index/.git.settings")).not.toContain("s3cret");
  await repo.git("config --global user.name Global");
  expect(await author()).toBe("Global");
  world.write({
    "later.config": "[user]\nname = Included\n",
    "topic.config": "[user]\nname = Topic\n",
  });
  expect(await author()).toBe("Included");
  expect(await author(repo.with({ GIT_CONFIG_PARAMETERS: "'user.name=Given'" }))).toBe("Given");
  await repo.git("config includeIf.onbranch:topic.path ../../topic.config");
  expect(await author()).toBe("Included");
  await repo.git("switch --quiet -c topic");
  expect(await author()).toBe("Topic");
});
