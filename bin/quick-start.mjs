// Bundler plugins that trim what a bundle does as it loads.
import { join } from "node:path";
import { root } from "./bundle.mjs";

/** The Node builds of these two cannot be tree-shaken, and cbor-x's loads a native addon. */
const AS_MODULES = /^(isomorphic-git|cbor-x)$/;
const UNUSED = /^(async-lock|clean-git-ref|crc-32|ignore|diff3)$/;
const shim = JSON.stringify(join(root, "bin/shims/isomorphic-git.mjs"));

function patch(id, from, to) {
  const handler = (source, path) => {
    const code = source.replace(from, to);
    if (code === source) throw new Error(`The start-up patch no longer applies to ${path}`);
    return code;
  };
  return { name: "patch", transform: { filter: { id }, handler } };
}

export const quickStart = [
  {
    name: "slim-libraries",
    resolveId: {
      filter: { id: [AS_MODULES, UNUSED] },
      handler: (id) =>
        UNUSED.test(id)
          ? { id, external: true, moduleSideEffects: false }
          : { id: join(root, "node_modules", id, "index.js"), moduleSideEffects: false },
    },
  },
  patch(
    /isomorphic-git\/index\.js$/,
    /^import pako .*$/m,
    `import { CompressionStream, crypto, pako } from ${shim};`,
  ),
  // This table serves only floats of 32 bits read as decimals, which are switched off.
  patch(/cbor-x\/decode\.js$/, /^for \(let i = 0; i < 256; i\+\+\) \{\s*mult10.*\s*\}/m, ""),
  // commander needs child_process only for subcommands that are programs, and we have none.
  patch(/commander\/lib\/command\.js$/, "require('node:child_process')", "undefined"),
];

/**
 * In a bundle of one file, a module runs on first use, but what it imports from outside would be
 * loaded at the top. As a `require`, that waits with the module.
 */
export function requireOnUse(libraries) {
  const outside = ["node:.+", ...libraries].join("|");
  const isOutside = ({ type, source, importKind }) =>
    type === "ImportDeclaration" && importKind !== "type" && source.value.match(`^(${outside})$`);
  function handler(code, path) {
    const { body } = this.parse(code, { lang: path.endsWith(".ts") ? "ts" : "js" });
    return body.filter(isOutside).reduceRight(asRequire, code);
  }
  const filter = { id: /\.(ts|m?js)$/, code: new RegExp(`from ["'](${outside})["']`) };
  return { name: "require-on-use", transform: { filter, handler } };
}

function asRequire(code, { start, end, source, specifiers }) {
  const values = specifiers.filter(({ importKind }) => importKind !== "type");
  const whole = values.filter(({ imported }) => !imported).map(({ local }) => local.name);
  const members = values.flatMap(({ imported, local }) =>
    imported ? `${imported.name}: ${local.name}` : [],
  );
  const patterns = members.length > 0 ? [...whole, `{ ${members} }`] : whole;
  const lines = patterns.map((pattern) => `const ${pattern} = require(${source.raw});`);
  return code.slice(0, start) + lines.join("") + code.slice(end);
}
