export type Files = Record<string, string>;

export interface SampleTask {
  name: string;
  title: string;
  blockedBy: string[];
  /** What a worker commits for it. */
  files: Files;
}

/** A module of one function, and a test of it. */
function withTest(name: string, source: string, assertion: string): Files {
  return {
    [`src/${name}.js`]: source,
    [`test/${name}.test.js`]: `import assert from "node:assert/strict";
import test from "node:test";
import { ${name} } from "../src/${name}.js";

test("${name}", () => {
  ${assertion};
});
`,
  };
}

export const GATE = "node --test";

/** The sample project: a small library of text statistics. */
export const PROJECT: Files = {
  "README.md": `# textstats\n\nCounts the words in a text. Test it with \`${GATE}\`.\n`,
  "package.json": `${JSON.stringify({ name: "textstats", private: true, type: "module" }, null, 2)}\n`,
  ...withTest(
    "words",
    `export const words = (text) => text.toLowerCase().match(/[a-z']+/g) ?? [];\n`,
    `assert.deepEqual(words("To be, or"), ["to", "be", "or"])`,
  ),
};

export const TASKS: SampleTask[] = [
  {
    name: "count",
    title: "Count each word",
    blockedBy: [],
    files: withTest(
      "count",
      `import { words } from "./words.js";

export function count(text) {
  const counts = new Map();
  for (const word of words(text)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}
`,
      `assert.equal(count("to be or not to be").get("be"), 2)`,
    ),
  },
  {
    name: "sentences",
    title: "Split a text into sentences",
    blockedBy: [],
    files: withTest(
      "sentences",
      `export const sentences = (text) => text.split(/(?<=[.!?])\\s+/).filter(Boolean);\n`,
      `assert.deepEqual(sentences("Stop! Go."), ["Stop!", "Go."])`,
    ),
  },
  {
    name: "top",
    title: "Find the most common words",
    blockedBy: ["count"],
    files: withTest(
      "top",
      `import { count } from "./count.js";

export function top(text, limit) {
  const ranked = [...count(text)].sort((a, b) => b[1] - a[1]);
  return ranked.slice(0, limit).map(([word]) => word);
}
`,
      `assert.deepEqual(top("a b b c c c", 2), ["c", "b"])`,
    ),
  },
  {
    name: "pace",
    title: "Measure words per sentence",
    blockedBy: ["sentences"],
    files: withTest(
      "pace",
      `import { sentences } from "./sentences.js";
import { words } from "./words.js";

export const pace = (text) => words(text).length / sentences(text).length;
`,
      `assert.equal(pace("Go now. We are very late."), 3)`,
    ),
  },
  {
    name: "report",
    title: "Sum a text up in one line",
    blockedBy: ["top", "pace"],
    files: withTest(
      "report",
      `import { pace } from "./pace.js";
import { top } from "./top.js";

export const report = (text) => pace(text) + " words a sentence, mostly " + top(text, 1);
`,
      `assert.equal(report("Go go. Go on."), "2 words a sentence, mostly go")`,
    ),
  },
];

/** The first try at `top` ranks the rarest word first. */
const withBug = (text: string) => text.replace("b[1] - a[1]", "a[1] - b[1]");

/** A worker that needs no model, and the files that it commits for each task. */
export const CREW: Files = {
  "scripted-worker": `#!/bin/sh
# Stands where an agent would: the brief is on stdin, and this is the task's workspace.
brief=$(cat)
case $brief in
*"## Why it came back"*) try=second subject="Mend $MU_TASK, as the gate's output asks" ;;
*) try=first subject=$(printf '%s\\n' "$brief" | sed -n '1s/^[^:]*: //p') ;;
esac
cp -R "$(dirname "$0")/$try/$MU_TASK/." . && git add --all && git commit --quiet --message "$subject"
`,
  ...Object.fromEntries(
    TASKS.flatMap(({ name, files }) =>
      Object.entries(files).flatMap(([path, text]) => [
        [`first/${name}/${path}`, withBug(text)],
        [`second/${name}/${path}`, text],
      ]),
    ),
  ),
};
