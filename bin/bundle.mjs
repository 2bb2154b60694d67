// Makes one bundle of dist/, and keeps count of what has gone into them all.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

export const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
const manifest = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
export const { version } = manifest(root);

const written = new Set();
// dagre's own build holds a copy of this one.
const packages = new Set([join(root, "node_modules/@dagrejs/graphlib")]);

/** Whole or not at all, for commands that run during a build. */
export function write(name, content) {
  const path = join(dist, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.tmp`, content);
  renameSync(`${path}.tmp`, path);
  written.add(path);
}

/**
 * `source` is the entry's own code, in which paths start at the project's root. With `split`, what
 * it imports lazily goes into files beside it.
 */
export async function bundle(name, source, { split = false, output, ...options } = {}) {
  const entry = join(root, "entry.js");
  const virtualEntry = {
    name: "virtual-entry",
    resolveId: { filter: { id: /entry\.js$/ }, handler: (id) => (id === entry ? id : null) },
    load: { filter: { id: /entry\.js$/ }, handler: (id) => (id === entry ? source : null) },
  };
  const built = await build({
    input: entry,
    cwd: root,
    platform: "node",
    preserveEntrySignatures: split ? "allow-extension" : "strict",
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    transform: { target: "node20.19", define: { PACKAGE_VERSION: JSON.stringify(version) } },
    write: false,
    ...options,
    plugins: [virtualEntry, options.plugins],
    output: {
      format: "cjs",
      strict: true,
      minify: true,
      comments: false,
      dynamicImportInCjs: false,
      generatedCode: { symbols: false },
      codeSplitting: split,
      entryFileNames: name,
      chunkFileNames: join(dirname(name), "[name]-[hash].js"),
      ...output,
    },
  });
  // The entry goes last, since it names the others.
  for (const { fileName, code, modules } of built.output.toReversed()) {
    write(fileName, fileName.endsWith(".js") ? forLauncher(code) : code);
    for (const [path, { renderedLength }] of Object.entries(modules)) {
      const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
      if (folder && renderedLength > 0) packages.add(folder);
    }
  }
}

/** One function expression in ASCII, which the launcher compiles as it stands. */
function forLauncher(code) {
  const ascii = code.replace(
    /[\u0080-\uffff]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const hash = createHash("sha256").update(ascii).digest("hex").slice(0, 16);
  return `// ${hash}\n(function (exports, require, __dirname) {\n${ascii}\n})\n`;
}

export function licenses() {
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = manifest(folder);
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? readFileSync(join(folder, file), "utf8") : license;
    return `${name} ${version}\n\n${text.trim()}\n`;
  });
  return notices.join(`\n${"-".repeat(80)}\n\n`);
}

export function removeOlderBundles() {
  for (const name of readdirSync(dist, { recursive: true })) {
    if (name.endsWith(".js") && !written.has(join(dist, name))) rmSync(join(dist, name));
  }
}
