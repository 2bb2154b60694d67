import fc from "fast-check";
import { expect, test } from "vitest";
import { sift } from "../../src/gate/bisect.ts";
import { range } from "../support/world.mjs";

/** Bisects tasks 0 to size-1 in memory. `gate` is given the tasks in a tree, and the run's number. */
async function bisect(size, gate, onRecord = { "": true }) {
  const runs = [];
  const step = (tasks) => ({ tree: tasks.join(), tasks, task: tasks.at(-1) });
  const result = await sift({
    base: step([]),
    async build(culprits) {
      const left = range(size).filter((task) => !culprits.some((each) => each.task === task));
      return left.map((_, i) => step(left.slice(0, i + 1)));
    },
    recall: async ({ tree }) => onRecord[tree],
    async run({ tasks }) {
      runs.push({ tasks, passed: gate(tasks, runs.length) });
      return runs.at(-1).passed;
    },
  });
  const landed = result.good.at(-1)?.tasks ?? [];
  return { ...result, runs, landed, blamed: result.culprits.map(({ step }) => step.task) };
}

test.for(range(16))("one bad task of 16, at %i, takes at most 6 runs", async (bad) => {
  const { runs, landed, blamed } = await bisect(16, (tasks) => !tasks.includes(bad));

  expect(blamed).toEqual([bad]);
  expect(landed).toHaveLength(15);
  expect(runs.length).toBeLessThanOrEqual(6);
});

test("results on record save runs", async () => {
  const onRecord = { "": true, [range(8).join()]: true, [range(10).join()]: false };

  const { runs, blamed } = await bisect(16, (tasks) => !tasks.includes(8), onRecord);

  expect([blamed, runs.length]).toEqual([[8], 3]);
});

const batches = fc.integer({ min: 1, max: 16 }).chain((size) =>
  fc.record({
    size: fc.constant(size),
    faults: fc.array(fc.uniqueArray(fc.nat(size - 1), { minLength: 1, maxLength: 2 }), {
      maxLength: 4,
    }),
    flake: fc.nat(12),
    targetIsKnown: fc.boolean(),
  }),
);

test("whatever the faults, and with one false failure, only a guilty task is blamed", async () => {
  const property = fc.asyncProperty(batches, async ({ size, faults, flake, targetIsKnown }) => {
    const isSound = (tasks) => !faults.some((fault) => fault.every((task) => tasks.includes(task)));
    const gate = (tasks, run) => run !== flake && isSound(tasks);

    const { runs, landed, blamed, culprits, targetIsRed } = await bisect(
      size,
      gate,
      targetIsKnown ? { "": true } : {},
    );

    expect(isSound(landed)).toBe(true);
    for (const { step } of culprits) {
      expect(faults.flat()).toContain(step.task);
      const failures = runs.filter(({ tasks, passed }) => !passed && tasks.includes(step.task));
      expect(failures.length).toBeGreaterThanOrEqual(2);
    }
    if (targetIsRed) expect(runs[flake].tasks).toEqual([]);
    else expect(landed.length + blamed.length).toBe(size);
  });
  await fc.assert(property, { numRuns: 3000 });
});

test("a gate that always fails blames nobody, whatever is on record", async () => {
  const records = fc.array(fc.constantFrom(true, false, undefined), { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(records, async (results) => {
    const onRecord = Object.fromEntries(results.map((result, i) => [range(i).join(), result]));

    expect(await bisect(8, () => false, onRecord)).toMatchObject({ blamed: [], targetIsRed: true });
  });
  await fc.assert(property, { numRuns: 500 });
});
