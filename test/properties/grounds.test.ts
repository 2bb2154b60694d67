import fc from "fast-check";
import { expect, test } from "vitest";
import { pathMatcher } from "../../src/gate/paths.ts";
import { groundsOverlap } from "../../src/model/grounds.ts";

const FOLDERS = ["a", "ab", "b"];
const FILES = ["a.js", "b.js", "ab.md", ".b"];
const within = (paths) => FOLDERS.flatMap((folder) => paths.map((path) => `${folder}/${path}`));
const PATHS = [...FILES, ...within(FILES), ...within(within(FILES))];

const WILD = "* ** a* *b ? ?b [ab] [!a] *.js *.md a.* {a,b} {a/b,b} *.{js,md} @(a|b) !(a) +(a|b)";
const glob = fc
  .tuple(
    fc.constantFrom("", "./", "/"),
    fc.array(fc.constantFrom(...FOLDERS, ...FILES, ...WILD.split(" ")), {
      minLength: 1,
      maxLength: 3,
    }),
    fc.constantFrom("", "/"),
  )
  .map(([before, segments, after]) => before + segments.join("/") + after);

test("grounds that share a path always overlap", async () => {
  await fc.assert(
    fc.asyncProperty(glob, glob, async (a, b) => {
      const [ours, theirs] = [await pathMatcher([a]), await pathMatcher([b])];
      if (PATHS.some((path) => ours(path) && theirs(path)))
        expect(groundsOverlap([a], [b])).toBe(true);
    }),
    { numRuns: Number(process.env.MU_TEST_RUNS ?? 2000) },
  );
});

test.each([
  ["src/parser", "src/parser.js"],
  ["src/parser/**", "src/cache/**"],
  ["src/*.js", "src/*.css"],
  ["src/{a,b}.js", "src/c.js"],
  ["**/*.md", "src/**/*.ts"],
  ["test/a-*", "test/b-*"],
])("%s and %s are apart", (a, b) => {
  expect([groundsOverlap([a], [b]), groundsOverlap([b], [a])]).toEqual([false, false]);
});

test("what cannot be compared overlaps", () => {
  expect(groundsOverlap(["v{1..3}"], ["v2/a.js"])).toBe(true);
  expect(groundsOverlap(["Docs"], ["docs/a.md"])).toBe(true);
});

test("a task with no globs has no ground", () => {
  expect(groundsOverlap([], ["**"])).toBe(false);
});
