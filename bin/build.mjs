// Builds dist/: the bundle that bin/git-mu runs, and beside it the libraries that few verbs need.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { manPage, readSections } from "./reference.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
const manifest = (folder) => JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));

// `npm install -g <git URL>` runs this in a clone in which it has installed nothing.
if (!existsSync(join(root, "node_modules", "esbuild"))) {
  const flags = ["--prefix", root, "--global=false", "--include=dev", "--ignore-scripts"];
  execFileSync("npm", ["ci", ...flags], { stdio: ["ignore", 2, 2] });
}
const { build } = await import("esbuild");

/** Kept out of the main bundle, since every command pays to read each byte of that. */
const SEPARATE = ["execa", "simple-git", "fast-xml-parser"];

/** What we use of two more, which a read needs only when its index is stale. */
const FOR_WRITES = { "cbor-x": "*", "isomorphic-git": "{ writeObject }" };
const READS = /^(state|log|verify|task-(next|show|notes|list))$/;

/** Modules that are whole bundles, with their own copy of what they import. Only plain data may cross. */
const APART = {
  "board.js": "src/board/server.ts",
  "mcp.js": "src/mcp/server.ts",
  "completion.js": "src/cli/completion/candidates.ts",
  "width.js": "src/cli/width.ts",
};

/** The verbs that agents call most get a bundle that holds no other verb, which loads 2 ms sooner. */
const ALONE = {
  state: "plan/state.ts",
  log: "history/log.ts",
  verify: "ship/verify.ts",
  sync: "share/sync.ts",
  ...Object.fromEntries(
    ["next", "show", "notes", "list", "add", "note", "block", "claim", "close"].map((verb) => [
      `task-${verb}`,
      `plan/${verb}.ts`,
    ]),
  ),
};

/** Watching and other hosts, which would be a third of the bundle. Nothing is printed before either. */
const RARE_IN_STATE = /(task\/wait|^\.\/views)\.ts$/;

const onlyVerb = (file) => ({
  name: "only-verb",
  setup(plugin) {
    plugin.onResolve({ filter: /\.ts$/ }, ({ path, resolveDir, importer, kind }) => {
      const isListed =
        kind === "dynamic-import" && /(verbs\/\w+\/index|cli\/commands)\.ts$/.test(importer);
      const isOther = isListed
        ? join(resolveDir, path) !== join(root, "src", "verbs", file)
        : kind === "dynamic-import" && importer.endsWith("cli/main.ts");
      const isRare = kind === "dynamic-import" && file === ALONE.state && RARE_IN_STATE.test(path);
      return isOther || isRare ? { path: "left-out", external: true } : undefined;
    });
  },
});

function patch(plugin, filter, edit) {
  plugin.onLoad({ filter }, ({ path }) => {
    const source = readFileSync(path, "utf8");
    const contents = edit(source);
    if (contents === source) throw new Error(`The start-up patch no longer applies to ${path}`);
    return { contents };
  });
}

const quickStart = {
  name: "quick-start",
  setup(plugin) {
    // The Node builds of these two cannot be tree-shaken, and cbor-x's loads a native addon.
    plugin.onResolve({ filter: /^(isomorphic-git|cbor-x)$/ }, ({ path }) => ({
      path: join(root, "node_modules", path, "index.js"),
      sideEffects: false,
    }));
    plugin.onResolve(
      { filter: /^(async-lock|clean-git-ref|crc-32|ignore|diff3)$/ },
      ({ path }) => ({
        path,
        external: true,
        sideEffects: false,
      }),
    );
    const shim = JSON.stringify(join(root, "bin", "shims", "isomorphic-git.mjs"));
    patch(plugin, /isomorphic-git[\\/]index\.js$/, (source) =>
      source.replace(
        /^import pako .*$/m,
        `import { CompressionStream, crypto, pako } from ${shim};`,
      ),
    );
    // commander needs child_process only for subcommands that are programs, and we have none.
    patch(plugin, /commander[\\/]lib[\\/]command\.js$/, (source) =>
      source.replace("require('node:child_process')", "undefined"),
    );
  },
};

const separateLibraries = (names) => ({
  name: "separate-libraries",
  setup(plugin) {
    plugin.onResolve({ filter: new RegExp(`^(${names.join("|")})$`) }, ({ path }) => ({
      path: `./${path}.js`,
      external: true,
    }));
  },
});

const modulesApart = {
  name: "modules-apart",
  setup(plugin) {
    plugin.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir, kind }) => {
      if (kind !== "dynamic-import") return undefined;
      const name = Object.keys(APART).find(
        (key) => join(root, APART[key]) === join(resolveDir, path),
      );
      return name && { path: `./${name}`, external: true };
    });
  },
};

const FOR_BROWSER = { platform: "browser", format: "esm", target: "es2023" };

/** The board's page, with its graph library beside it. */
const PAGE = {
  "board-page.mjs": {
    entryPoints: ["src/board/page/main.tsx"],
    alias: { "@dagrejs/dagre": "./board-graph.mjs" },
    external: ["./board-graph.mjs"],
  },
  "board-page.css": { entryPoints: ["src/board/page/styles/index.css"] },
  "board-graph.mjs": { stdin: { contents: 'export * from "@dagrejs/dagre";', resolveDir: root } },
};

// dagre's own build holds a copy of this one.
const packages = new Set(["node_modules/@dagrejs/graphlib"]);

function write(name, content) {
  // Whole or not at all, for commands that run during a build.
  writeFileSync(join(dist, `${name}.tmp`), content);
  renameSync(join(dist, `${name}.tmp`), join(dist, name));
}

/** A `.js` bundle is one function expression in ASCII, which the launcher compiles as it stands. */
async function bundle(name, options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    bundle: true,
    platform: "node",
    target: "node20.19",
    format: "cjs",
    minify: true,
    legalComments: "none",
    supported: { "dynamic-import": false },
    define: { PACKAGE_VERSION: JSON.stringify(manifest(".").version) },
    metafile: true,
    write: false,
    ...options,
  });
  const code = outputFiles[0].text.replace(
    /[\u0080-\uffff]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const hash = createHash("sha256").update(code).digest("hex").slice(0, 16);
  const wrapped = `// ${hash}\n(function (module, require, __dirname) {\n${code}})\n`;
  write(name, name.endsWith(".js") ? wrapped : code);
  for (const input of Object.keys(Object.values(metafile.outputs)[0].inputs)) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0];
    if (folder) packages.add(folder);
  }
}

function licenses() {
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = manifest(folder);
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? readFileSync(join(root, folder, file), "utf8") : license;
    return `${name} ${version}\n\n${text.trim()}\n`;
  });
  return notices.join(`\n${"-".repeat(80)}\n\n`);
}

mkdirSync(dist, { recursive: true });
await Promise.all([
  ...Object.entries({ "cli.js": "src/cli/main.ts", ...APART }).map(([name, entry]) =>
    bundle(name, {
      entryPoints: [entry],
      plugins: [separateLibraries(SEPARATE), quickStart, modulesApart],
    }),
  ),
  ...Object.entries(ALONE).map(([verb, file]) =>
    bundle(`verb-${verb}.js`, {
      entryPoints: ["src/cli/main.ts"],
      plugins: [
        separateLibraries([...SEPARATE, ...(READS.test(verb) ? Object.keys(FOR_WRITES) : [])]),
        quickStart,
        onlyVerb(file),
        modulesApart,
      ],
    }),
  ),
  // One CommonJS file serves `import` too, so both see the same `MuError`.
  bundle("library.cjs", { entryPoints: ["src/index.ts"], plugins: [quickStart] }),
  ...Object.entries(PAGE).map(([name, options]) => bundle(name, { ...FOR_BROWSER, ...options })),
  ...Object.entries(FOR_WRITES).map(([name, used]) =>
    bundle(`${name}.js`, {
      stdin: { contents: `export ${used} from "${name}";`, resolveDir: root },
      plugins: [quickStart],
    }),
  ),
  ...SEPARATE.map((name) =>
    bundle(`${name}.js`, { stdin: { contents: `export * from "${name}";`, resolveDir: root } }),
  ),
]);
// pi loads this as it stands, as a module.
const extension = await build({
  absWorkingDir: root,
  entryPoints: ["src/pi/extension.ts"],
  bundle: true,
  platform: "node",
  format: "esm",
  define: { __dirname: "import.meta.dirname" },
  write: false,
});
write("pi.mjs", extension.outputFiles[0].text);
write("LICENSES.txt", licenses());
write("git-mu.1", manPage(readSections(), manifest(".").version));
