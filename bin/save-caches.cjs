// The part of the launcher that few runs need.
const fs = require("node:fs");
const { join } = require("node:path");

const KEEP_MS = 30 * 24 * 60 * 60 * 1000;

/** Saves each script's compiled code, if it has grown past the `known` bytes. */
module.exports = function saveCaches(folder, scripts, seal) {
  let temporary = "";
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const { script, cache, known } of scripts) {
      const data = script.createCachedData();
      if (known > 0 && data.length < known + 1024) continue;
      // V8 trusts what it loads, so a cache must never be seen half written.
      temporary = join(folder, `${cache}.${process.pid}`);
      fs.writeFileSync(temporary, data, { flush: true });
      fs.utimesSync(temporary, seal, seal);
      fs.renameSync(temporary, join(folder, cache));
    }
    if (scripts[0].known === 0) for (const each of [folder, join(folder, "..")]) dropOld(each);
  } catch {
    // Without a cache it only starts more slowly.
    if (fs.existsSync(temporary)) fs.unlinkSync(temporary);
  }
};

/** Those of earlier builds, and of other versions of Node. One still in use is made again. */
function dropOld(folder) {
  for (const path of fs.readdirSync(folder).map((name) => join(folder, name))) {
    const savedAt = fs.statSync(path, { throwIfNoEntry: false })?.ctimeMs;
    if (savedAt < Date.now() - KEEP_MS) fs.rmSync(path, { recursive: true, force: true });
  }
}
