import { expect } from "vitest";
import { observe, STEPS, template, wordsOf } from "../support/every-write.ts";
import { test } from "../support/fixtures.ts";
import { expectSound, lastGroup } from "../support/recovery.ts";

/** These change no task. */
const NOT_UNDONE =
  /^(init|push|workstream (init|ceiling)|log|sync|workspace|gate|rebuild|rescue|conflicts)/;

test("each verb that changes the plan is undone, and redone", async ({ world }) => {
  const repo = await (await template(world))();
  for (const step of STEPS.filter(({ run }) => !run.startsWith("db "))) {
    const before = await observe(repo);
    await repo.mu(...(await wordsOf(repo, step)));
    if (NOT_UNDONE.test(step.run)) continue;
    const after = await observe(repo);
    expect(after, step.run).not.toBe(before);

    const { undoGroup } = await repo.mu("undo --yes", await lastGroup(repo));
    expect(await observe(repo), step.run).toBe(before);
    await repo.mu("undo --yes", undoGroup);
    expect(await observe(repo), step.run).toBe(after);
  }
  await expectSound(repo);
}, 600_000);
