import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { parseArguments } from "../../src/cli/arguments.ts";
import { COMMAND_NAMES, loadCommand } from "../../src/cli/commands.ts";
import { splitVerb } from "../../src/cli/split-verb.ts";
import { parseInput } from "../../src/verbs/input.ts";
import { PROJECT, test } from "../support/fixtures.ts";

const inFolder = (folder) =>
  readdirSync(join(PROJECT, folder), { recursive: true }).map((file) => join(folder, file));
const read = (page) => readFileSync(join(PROJECT, page), "utf8");

/** The commands page is made from the verbs, and has a test of its own. */
const PAGES = ["README.md", ...inFolder("docs"), ...inFolder("skills")].filter(
  (file) => file.endsWith(".md") && file !== "docs/commands.md",
);

const FENCED = /^ *```(\w*)\n(.*?)^ *```/gms;
const WORD = `(?:"[^"]*"|'[^']*'|[^\\s"'#|&;<>)])+`;
const COMMAND = new RegExp(`\\bgit mu((?: +${WORD})*)`, "g");

/** A command in a shell block must be whole. One in a sentence may leave its arguments out. */
function commandsIn(text) {
  const blocks = [...text.matchAll(FENCED)].filter(([, language]) => /^(sh|yaml)$/.test(language));
  const spans = [...text.replace(FENCED, "").matchAll(/`([^`]+)`/g)];
  const find = (code, isWhole) =>
    [...code.matchAll(COMMAND)].map(([line, rest]) => ({
      line,
      isWhole,
      words: (rest.match(new RegExp(WORD, "g")) ?? []).map((word) => word.replace(/["']/g, "")),
    }));
  return [
    ...blocks.flatMap(([, , code]) => find(code.replace(/\\\n/g, " "), true)),
    ...spans.flatMap(([, code]) => find(code.replace(/\s+/g, " "), false)),
  ];
}

async function problemWith({ words, isWhole }) {
  if (words.length === 0 || ["help", "--help", "--version"].includes(words[0])) return undefined;
  const { name, rest } = splitVerb(words.map((word) => (word === "-" ? "what stdin holds" : word)));
  if (!COMMAND_NAMES.includes(name)) return "no such verb";
  const verb = await loadCommand(name);
  try {
    const raw = await parseArguments(name, verb, rest);
    if (isWhole) parseInput(verb.input, raw);
  } catch (error) {
    return !isWhole && /argument missing/.test(error.message) ? undefined : error.message;
  }
}

test("every command in the manual and the skills is one that the command line takes", async () => {
  const commands = PAGES.flatMap((page) =>
    commandsIn(read(page)).map((each) => ({ page, ...each })),
  );
  const problems = [];
  for (const command of commands) {
    const problem = await problemWith(command);
    if (problem) problems.push(`${command.page}: ${command.line}: ${problem}`);
  }

  expect(commands.length).toBeGreaterThan(150);
  expect(problems).toEqual([]);
});

test("every link between pages leads somewhere, and the README lists every page", () => {
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
      .filter(([, path]) => !existsSync(join(PROJECT, dirname(page), path)))
      .map(([, path]) => `${page}: ${path}`),
  );

  expect(broken).toEqual([]);
  expect(inFolder("docs").filter((file) => !read("README.md").includes(`(${file})`))).toEqual([]);
});

test("the getting-started page runs as written", async ({ world }) => {
  const blocks = [...read("docs/getting-started.md").matchAll(FENCED)].filter(
    ([, language]) => language === "sh",
  );

  const result = await world.start("bash", ["-euc", blocks.map(([, , code]) => code).join("\n")]);

  expect(result.exitCode, result.stderr).toBe(0);
  const copy = world.at("greeter-copy");
  expect((await copy.mu("task list")).items).toMatchObject(
    Array(3).fill({ landed: expect.any(String) }),
  );
  expect((await copy.start("sh", ["test.sh"])).stdout).toMatch(
    /farewell ok\n.*hello ok\n.*thanks ok/s,
  );
});
