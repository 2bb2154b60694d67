// Builds dist/: the bundles that bin/git-mu runs, the library, the board's page and the man page.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { manPage, readSections } from "./reference.mjs";

// `npm install -g <git URL>` runs this in a clone in which it has installed nothing.
if (!existsSync(new URL("../node_modules/rolldown", import.meta.url))) {
  const prefix = fileURLToPath(new URL("..", import.meta.url));
  const flags = ["--prefix", prefix, "--global=false", "--include=dev", "--ignore-scripts"];
  execFileSync("npm", ["ci", ...flags], { stdio: ["ignore", 2, 2] });
}
const { bundle, licenses, removeOlderBundles, root, version, write } = await import("./bundle.mjs");
const { quickStart, requireOnUse } = await import("./quick-start.mjs");
const css = await import("lightningcss");

/** Libraries that few verbs need. Every command pays to read each byte of its bundle. */
const SEPARATE = ["execa", "simple-git", "fast-xml-parser"];

/** Modules that are whole bundles, with their own copy of what they import. Only plain data may cross. */
const APART = {
  "src/board/server.ts": "board.js",
  "src/mcp/server.ts": "mcp.js",
  "src/cli/completion/candidates.ts": "completion.js",
  "src/cli/width.ts": "width.js",
};

const READS = ["next", "show", "notes", "list"];
const WRITES = "add note block claim close update unblock accept park unpark open release".split(
  " ",
);
const FOR_WRITES = [
  "config/load-settings",
  "system/ids",
  "store/transaction",
  "store/database",
  "cli/flags",
];

/**
 * The verbs that agents call most get a bundle of their own: the verb's module, and those that it
 * loads lazily but nearly always. Whatever else it may load is in files beside that one.
 */
const ALONE = {
  state: ["verbs/plan/state"],
  log: ["verbs/history/log"],
  verify: ["verbs/ship/verify", "config/load-settings"],
  ...Object.fromEntries([
    ...READS.map((verb) => [`task-${verb}`, [`verbs/plan/${verb}`]]),
    ...WRITES.map((verb) => [`task-${verb}`, [`verbs/plan/${verb}`, ...FOR_WRITES]]),
  ]),
};

/** Gives the bundle to load in place of an import, if there is one. Paths start at the root. */
const redirect = (name, targetOf) => ({
  name,
  resolveId(id, importer = "", { kind }) {
    const path = relative(root, join(importer, "..", id));
    const target = targetOf({ id, path, importer, isLazy: kind === "dynamic-import" });
    return target ? { id: target, external: "absolute" } : null;
  },
});

const separate = redirect("separate", ({ id }) => SEPARATE.includes(id) && `/${id}.js`);
const apart = redirect("apart", ({ path, isLazy }) => isLazy && APART[path] && `/${APART[path]}`);
const only = (module) =>
  redirect("only", ({ path, importer, isLazy }) => {
    const isDispatch = /(verbs\/\w+\/index|cli\/(commands|main))\.ts$/.test(importer);
    return isLazy && isDispatch && path !== `src/${module}.ts` && "left-out";
  });

const all = (path) => `export * from "${path}";`;
const MAIN = all("./src/cli/main.ts");
const forSplit = [separate, apart, quickStart];
const plugins = [forSplit, requireOnUse(SEPARATE)];

const FOR_BROWSER = {
  platform: "browser",
  transform: { target: "es2023" },
  output: { format: "esm" },
};
const graphBeside = redirect("graph", ({ id }) => id === "@dagrejs/dagre" && "./board-graph.mjs");

await Promise.all([
  bundle("cli.js", MAIN, { plugins }),
  ...Object.entries(APART).map(([path, name]) => bundle(name, all(`./${path}`), { plugins })),
  ...SEPARATE.map((name) => bundle(`${name}.js`, all(name))),
  ...Object.entries(ALONE).map(([verb, modules]) => {
    const source = MAIN + modules.map((module) => `import "./src/${module}.ts";`).join("");
    const options = { split: true, plugins: [only(modules[0]), forSplit] };
    return bundle(`verbs/${verb}/main.js`, source, options);
  }),
  // One file, since the launcher changes V8's flags for it, and code caches are then refused.
  bundle("verbs/sync/main.js", MAIN, { plugins: [only("verbs/share/sync"), plugins] }),
  // One CommonJS file serves `import` too, so both see the same `MuError`.
  bundle("library.cjs", all("./src/index.ts"), { plugins: [quickStart, requireOnUse([])] }),
  bundle("board-page.mjs", all("./src/board/page/main.tsx"), {
    ...FOR_BROWSER,
    plugins: graphBeside,
  }),
  bundle("board-graph.mjs", all("@dagrejs/dagre"), FOR_BROWSER),
  // pi loads this as it stands, as a module.
  bundle("pi.mjs", 'export { default, linked } from "./src/pi/extension.ts";', {
    transform: { define: { __dirname: "import.meta.dirname" } },
    output: { format: "esm", minify: false },
  }),
]);
const styles = { filename: join(root, "src/board/page/styles/index.css"), minify: true };
write("board-page.css", css.bundle(styles).code);
write("LICENSES.txt", licenses());
write("git-mu.1", manPage(readSections(), version));
removeOlderBundles();
