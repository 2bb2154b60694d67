import { encode as otherEncode } from "cborg";
import { expect, test } from "vitest";
import { encode } from "../../src/store/cbor.ts";

test.each([1999, 2000, 65_535, 65_536])("a list of %i has the bytes of plain CBOR", (length) => {
  const shapes = [
    { b: 1, a: 2 ** 40 },
    { a: 1, b: "é" },
    { d: [], c: null },
  ];
  const list = Array.from({ length }, (_, i) => shapes[i] ?? i);
  expect(Buffer.compare(encode(list), otherEncode(list))).toBe(0);
});
