import { execFileSync } from "node:child_process";
import { decode, encode } from "cborg";

// Reads and writes the store as a stranger would, with git and a CBOR library that is not ours.

const gitBytes = (repo, args, input?) =>
  execFileSync("git", args, { cwd: repo.path, env: repo.env, input, maxBuffer: 2 ** 30 });

/** Strict: no tags, no indefinite lengths, no `undefined`, and integers in their shortest form. */
const STRICT = {
  strict: true,
  allowIndefinite: false,
  allowUndefined: false,
  rejectDuplicateMapKeys: true,
};

export const storedBytes = (repo, name) => gitBytes(repo, ["cat-file", "blob", name]);

export const readStored = (repo, name) => decode(storedBytes(repo, name), STRICT);

/** Commits these records (or raw bytes) on top of a ref, as another program might. */
export async function writeStored(repo, ref, files) {
  const indexed = repo.with({ GIT_INDEX_FILE: `${repo.env.HOME}/stored-index` });
  await indexed.git("read-tree", ref);
  for (const [path, value] of Object.entries(files)) {
    const bytes = Buffer.isBuffer(value) ? value : encode(value);
    const oid = gitBytes(repo, ["hash-object", "-w", "--stdin"], bytes).toString().trim();
    await indexed.git("update-index --add --cacheinfo", `100644,${oid},${path}`);
  }
  const commit = await repo.git("commit-tree -m other -p", ref, await indexed.git("write-tree"));
  await repo.git("update-ref", ref, commit);
  return commit;
}

/** Every blob in the history of these refs, decoded, with its path. */
export async function everyStoredBlob(repo, ...refs) {
  const listed = await repo.git(
    "rev-list --objects --filter=object:type=blob --filter-provided-objects",
    ...refs,
  );
  return listed.split("\n").map((line) => {
    const [oid, path] = line.split(" ");
    return { path, value: readStored(repo, oid) };
  });
}
