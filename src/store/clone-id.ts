import { localPath, type Repository } from "../git/repository.ts";
import { readText, writeAtomically } from "../system/files.ts";

/** Undefined until this clone has written something. */
export function knownCloneId(repo: Repository): string | undefined {
  return readText(localPath(repo, "clone"))?.match(/^[0-9a-f]{16}$/m)?.[0];
}

/** The random id that tells this clone's claims and gate runs from another's. */
export async function cloneId(repo: Repository): Promise<string> {
  const known = knownCloneId(repo);
  if (known) return known;
  const [{ withLock }, { randomId }] = await Promise.all([
    import("../system/lock.ts"),
    import("../system/ids.ts"),
  ]);
  return withLock(localPath(repo, "locks", "clone"), () => {
    const id = knownCloneId(repo) ?? randomId();
    writeAtomically(localPath(repo, "clone"), `${id}\n`);
    return id;
  });
}
