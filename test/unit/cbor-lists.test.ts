import { encode as otherEncode } from "cborg";
import { expect, test } from "vitest";
import { encode } from "../../src/store/cbor.ts";
import { encodeTask, idOfStored } from "../../src/store/task-bytes.ts";

const ALPHABETICAL = { mapSorter: ([a], [b]) => (a.value < b.value ? -1 : 1) };

test.each([1999, 2000, 65_535, 65_536])("a list of %i has the bytes of plain CBOR", (length) => {
  const shapes = [
    { b: 1, a: 2 ** 40 },
    { a: 1, b: "é" },
    { d: [], c: null },
  ];
  const list = Array.from({ length }, (_, i) => shapes[i] ?? i);
  expect(Buffer.compare(encode(list), otherEncode(list))).toBe(0);
});

test.each([50, 51, 255, 256, 65_536])(
  "so has a task with %i blockers, whose id is found",
  (length) => {
    const blockedBy = Array.from({ length }, (_, i) => i.toString(16).padStart(16, "0"));
    const task = { id: "00ff00ff00ff00ff", a: { blockedBy: ["unknown"], id: 1 }, blockedBy };

    expect(Buffer.compare(encodeTask(task), otherEncode(task, ALPHABETICAL))).toBe(0);
    expect(idOfStored(encodeTask(task))).toBe(task.id);
    expect(idOfStored(otherEncode(task))).toBe(task.id);
  },
);
