import fc from "fast-check";
import { expect, test } from "vitest";
import { playInMemory, playOnGit, runs } from "../support/histories.ts";

const NO_LIMIT = { timeout: 0 };

test("replicas in memory converge and lose nothing", NO_LIMIT, async () => {
  const reasons = new Set();
  const property = playInMemory((chain) => {
    const changes = chain.flatMap((op) => op.changes);
    for (const { after } of changes) reasons.add(after?.reason);
  });
  await fc.assert(property, runs(1000));

  // The histories are worth something only if they reach each rule.
  for (const rule of [
    "owns it",
    'it is "Title',
    "took the name",
    "would make a cycle",
    "the blocker was deleted",
    "note did not apply: the task was deleted",
    "the workstream was torn down",
    "the delete did not apply",
    "teardown did not apply",
    "deleted in another clone too",
  ]) {
    expect([...reasons].join("\n")).toContain(rule);
  }
});

test("real clones converge and lose nothing", NO_LIMIT, () =>
  fc.assert(playOnGit(), { ...runs(3), endOnFailure: true }),
);
