// Checks that imports in src/ point only down the list in docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Folders on one line may not import each other. */
const LAYERS = [
  ["cli", "index.ts"],
  ["mcp", "board", "pi", "library"],
  ["verbs"],
  ["flows"],
  ["sync", "workspace", "gate", "crew"],
  ["store"],
  ["config"],
  ["git"],
  ["system"],
  ["model"],
];

const topOf = (path) => path.split("/")[0];
const depthOf = (path) => LAYERS.findIndex((layer) => layer.includes(topOf(path)));

function problemWith(file, specifier) {
  if (!specifier.startsWith(".")) {
    return topOf(file) === "model" && specifier.startsWith("node:") && "the model does no I/O";
  }
  const target = join(dirname(file), specifier);
  return topOf(target) !== topOf(file) && depthOf(target) <= depthOf(file) && "it is not below";
}

const files = readdirSync("src", { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const problems = files.flatMap((file) => {
  if (depthOf(file) < 0) return `src/${file} is in no layer`;
  const imports = readFileSync(join("src", file), "utf8").matchAll(
    /\b(?:from |import\(?\s*)"([^"]+)"/g,
  );
  return [...imports].flatMap(([, specifier]) => {
    const problem = problemWith(file, specifier);
    return problem ? `src/${file} imports ${specifier}: ${problem}` : [];
  });
});

console.log(problems.join("\n") || `Imports point down in all ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
