// The man page and the commands page, both made from `git mu help --json`.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const ABOUT =
  "git mu runs a crew of AI coding agents on one repository. The plan lives in git refs, each worker gets a worktree, and only tested work reaches the main branch.";

const CONVENTIONS = [
  "Every verb takes `--json`, and then prints one JSON document. Bare `git mu` is `git mu state`.",
  "The workstream is the one given by `-w` or as `workstream/name`; or else `MU_WORKSTREAM`, that of the workspace that you stand in, or the only one.",
  "Lists take commas or repeats. Durations are seconds, or `90s`, `10m` or `2h`.",
];

const EXIT_CODES = [
  "Done, or nothing to do",
  "Another failure",
  "Bad usage or input",
  "Not found",
  "A conflict: owned, exists, cycle, blocked, dirty or busy",
  "Timed out, or `doctor --deep` found drift",
  "The agent's pane died",
  "An agent needs input",
  "A gate failed, or the tree is unverified",
  "The remote is out of reach, or refused",
];

/** The built commands, as `[heading, commands]`. With no home, the launcher saves no code cache. */
export function readSections() {
  const launcher = fileURLToPath(new URL("git-mu", import.meta.url));
  const { items } = JSON.parse(
    execFileSync(process.execPath, [launcher, "help", "--json"], { env: {} }),
  );
  const headings = [...new Set(items.map(({ section }) => section))];
  return headings.map((heading) => [heading, items.filter(({ section }) => section === heading)]);
}

/** Splits details into their prose, and the indented lines that must be shown as they are. */
function splitDetails(details = "") {
  const lines = details.split("\n");
  const isLiteral = (line) => line.startsWith("  ");
  return {
    prose: lines.filter((line) => !isLiteral(line)).join(" "),
    literal: lines.filter(isLiteral).map((line) => line.slice(2)),
  };
}

const page = (lines) => `${lines.flat(Number.POSITIVE_INFINITY).join("\n")}\n`;

export function commandsPage(sections) {
  const text = (words) =>
    words.replace(/`[^`]*`|[<*_]/g, (match) => (match.length > 1 ? match : `\\${match}`));
  const row = (...cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  const table = (headings, rows) => [
    [headings, ["---", "---"], ...rows].map((cells) => row(...cells)),
    "",
  ];
  const block = (language, lines) => (lines.length ? [`\`\`\`${language}`, lines, "```", ""] : []);
  const command = ({ name, usage, summary, details, fields, examples }) => {
    const { prose, literal } = splitDetails(details);
    const rows = fields.map(([syntax, help]) => [`\`${syntax}\``, text(help)]);
    return [
      [`### ${name}`, "", `\`${usage}\``, "", text(`${summary}. ${prose}`.trim()), ""],
      block("text", literal),
      rows.length > 0 ? table(["Input", "Meaning"], rows) : [],
      block(
        "sh",
        examples.map((example) => `git mu ${example}`),
      ),
    ];
  };
  const link = ({ name }) => `[${name}](#${name.replace(" ", "-")})`;
  return page([
    ["# Commands", "", "<!-- Made from the verbs' definitions by `npm run docs`. -->", ""],
    [CONVENTIONS.map((line) => `- ${line}`), ""],
    table(
      ["Section", "Verbs"],
      sections.map(([heading, items]) => [heading, items.map(link).join(", ")]),
    ),
    sections.map(([heading, items]) => [`## ${heading}`, "", items.map(command)]),
    ["## Exit codes", ""],
    table(
      ["Code", "Meaning"],
      EXIT_CODES.map((meaning, code) => [`${code}`, meaning]),
    ),
  ]).replace(/\n+$/, "\n");
}

const ROFF = { "\\": "\\e", "-": "\\-", "'": "\\(aq", '"': "\\(dq", "~": "\\(ti", "^": "\\(ha" };

export function manPage(sections, version) {
  const plain = (words) =>
    words
      .replace(/[\\'"~^-]/g, (char) => ROFF[char])
      .replace(
        /[^ -~]/gu,
        (char) => `\\[u${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`,
      )
      .replace(/^\./, "\\&.");
  const text = (words) => plain(words).replace(/`([^`]*)`/g, "\\fB$1\\fR");
  const block = (lines) =>
    lines.length ? [".PP", ".RS 4", ".nf", lines.map(plain), ".fi", ".RE"] : [];
  const entry = (term, meaning) => [".TP", `\\fB${plain(term)}\\fR`, text(meaning)];
  const command = ({ usage, summary, details, fields, examples }) => {
    const { prose, literal } = splitDetails(details);
    return [
      [`.SS "${plain(usage.replace(" [options]", ""))}"`, text(`${summary}. ${prose}`.trim())],
      block(literal),
      fields.map(([syntax, help]) => entry(syntax, help)),
      [".PP", examples.length > 1 ? "Examples:" : "Example:"],
      block(examples.map((example) => `$ git mu ${example}`)),
    ];
  };
  return page([
    [`.TH GIT\\-MU 1 "" "git mu ${version}" "Git Manual"`, ".nh", ".ad l"],
    [".SH NAME", "git\\-mu \\- run a crew of coding agents on one repository"],
    [".SH SYNOPSIS", text("`git mu` <verb> [options]"), ".br", text("`git mu help` [verb]")],
    [".SH DESCRIPTION", text(ABOUT), CONVENTIONS.map((line) => [".PP", text(line)])],
    sections.map(([heading, items]) => [
      `.SH "${plain(heading.toUpperCase())}"`,
      items.map(command),
    ]),
    ['.SH "EXIT STATUS"', EXIT_CODES.map((meaning, code) => entry(`${code}`, meaning))],
    [
      '.SH "SEE ALSO"',
      text("`git`(1), `git-worktree`(1), and the manual in the package's docs folder."),
    ],
  ]);
}
