import { mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { errorCode, listDirectory } from "../system/files.ts";
import { localPath, type Repository } from "./repository.ts";
import { tryGit } from "./run.ts";

/** Larger loose objects are the user's files, and not worth reading whole. */
const MAX_CHECKED_BYTES = 16 * 1024 ** 2;

/**
 * Moves loose objects that are cut short or garbled to `mu/damaged/`. Git dies on meeting one,
 * even while it is being handed a good copy.
 */
export function setAsideDamagedObjects(repo: Repository): void {
  const objects = join(repo.commonDir, "objects");
  for (const folder of listDirectory(objects).filter((name) => /^[0-9a-f]{2}$/.test(name))) {
    for (const name of listDirectory(join(objects, folder))) {
      const path = join(objects, folder, name);
      if (!/^[0-9a-f]{38,62}$/.test(name) || !isDamaged(path, folder + name)) continue;
      mkdirSync(localPath(repo, "damaged"), { recursive: true });
      renameSync(path, localPath(repo, "damaged", folder + name));
    }
  }
}

/** The objects that were set aside, and of which there is no good copy yet. */
export async function lostObjects(repo: Repository): Promise<string[]> {
  const oids = listDirectory(localPath(repo, "damaged"));
  if (oids.length === 0) return [];
  const input = `${oids.join("\n")}\n`;
  const { stdout } = await tryGit(repo, ["cat-file", "--batch-check"], { input });
  return oids.filter((oid) => stdout.includes(`${oid} missing`));
}

function isDamaged(path: string, oid: string): boolean {
  const { createHash } = process.getBuiltinModule("node:crypto");
  try {
    if (statSync(path).size > MAX_CHECKED_BYTES) return false;
    const content = inflateSync(readFileSync(path));
    return (
      createHash(oid.length === 40 ? "sha1" : "sha256")
        .update(content)
        .digest("hex") !== oid
    );
  } catch (error) {
    return ["Z_BUF_ERROR", "Z_DATA_ERROR", "Z_NEED_DICT"].includes(errorCode(error) ?? "");
  }
}
