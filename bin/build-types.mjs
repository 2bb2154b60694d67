// Writes the library's declarations to dist/types. They import no package, not even Node's types.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const types = join(root, "dist", "types");
const emitted = mkdtempSync(join(tmpdir(), "git-mu-types-"));

/** Copies a declaration and those that it imports. */
function publish(source, done = new Set()) {
  if (done.has(source)) return;
  done.add(source);
  const name = source.replace(/\.ts$/, ".d.ts");
  const text = readFileSync(join(emitted, name), "utf8");
  for (const [, specifier] of text.matchAll(/(?:from |import\()"([^"]+)"/g)) {
    const target = join(dirname(source), specifier);
    if (!specifier.startsWith(".") || !/^(library|model)\//.test(target)) {
      throw new Error(`The library's types reach ${specifier}, through src/${source}`);
    }
    publish(target, done);
  }
  mkdirSync(dirname(join(types, name)), { recursive: true });
  writeFileSync(join(types, name), text.replace(/(from |import\()"([^"]+)\.ts"/g, '$1"$2.js"'));
}

try {
  const flags = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--rootDir", "src"];
  const tsc = join(root, "node_modules", ".bin", "tsc");
  execFileSync(tsc, [...flags, "--outDir", emitted], { cwd: root, stdio: ["ignore", 2, 2] });
  rmSync(types, { recursive: true, force: true });
  publish("index.ts");
} finally {
  rmSync(emitted, { recursive: true, force: true });
}
