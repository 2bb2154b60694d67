import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ObjectFiles } from "../../src/git/object-files.ts";
import { ObjectReader } from "../../src/git/objects.ts";
import { findRepository } from "../../src/git/repository.ts";
import { range, test } from "../support/fixtures.ts";

const git = (repo, args, input = "") =>
  execFileSync("git", args.split(" "), {
    cwd: repo.path,
    env: repo.env,
    input,
    maxBuffer: 2 ** 30,
  });
const packFolder = (repo) => join(repo.path, ".git/objects/pack");
const packFile = (repo, ending) =>
  join(
    packFolder(repo),
    readdirSync(packFolder(repo)).find((name) => name.endsWith(ending)),
  );
const filesOf = (repo) => new ObjectFiles(join(repo.path, ".git/objects"));
const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

/** Commits whose files are much alike, so that git stores them as chains of deltas. */
async function history(world, { commits = 40, lines = 9000, format = "sha1" } = {}) {
  const repo = await world.init("repo", `--object-format=${format}`);
  const stream = range(commits).map((i) => {
    const text = range(lines).map((line) => (line % 7919 <= i ? `edit ${i}` : `line ${line}`));
    const commit = `commit refs/heads/many\ncommitter A <a@example.com> ${i + 1} +0000\n`;
    const file = (path, content) => `M 100644 inline ${path}\n${data(content)}`;
    return commit + data(`Step ${i}`) + file("long", text.join("\n")) + file(`in/${i}`, "");
  });
  git(repo, "fast-import --quiet", stream.join(""));
  await repo.git("tag -m Tagged v1 many");
  return repo;
}

function everyObject(repo) {
  const output = git(repo, "cat-file --batch --batch-all-objects");
  const objects = [];
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [oid, type, size] = output.toString("latin1", at, start).split(" ");
    objects.push({ oid, type, content: output.subarray(start, start + Number(size)) });
    at = start + Number(size) + 1;
  }
  return objects;
}

const isSame = (found, { type, content }) => found?.type === type && found.content.equals(content);

const reindex = (version) => (repo) => {
  git(repo, "repack -adfq");
  rmSync(packFile(repo, ".idx"));
  git(repo, `index-pack --index-version=${version} ${packFile(repo, ".pack")}`);
};

test.for([
  ["as they were written", "sha1", () => {}],
  ["with deltas by offset", "sha1", (repo) => git(repo, "repack -adfq")],
  [
    "with deltas by name",
    "sha1",
    (repo) => git(repo, "-c repack.useDeltaBaseOffset=0 repack -adfq"),
  ],
  ["uncompressed", "sha1", (repo) => git(repo, "-c pack.compression=0 repack -adFq")],
  ["with 64-bit offsets", "sha1", reindex("2,1000")],
  ["with SHA-256", "sha256", (repo) => git(repo, "repack -adfq")],
])(
  "objects stored %s are read without git, as git reads them",
  async ([, format, pack], { world }) => {
    const repo = await history(world, { format });
    pack(repo);
    const [files, objects] = [filesOf(repo), everyObject(repo)];

    expect(objects.length).toBeGreaterThan(160);
    expect(objects.filter((object) => !isSame(files.find(object.oid), object))).toEqual([]);
    expect(files.find(objects[0].oid.replace(/.{6}$/, "000000"))).toBeUndefined();
    files.close();
  },
);

test("a large pack is searched, and a pack that comes later is found", async ({ world }) => {
  const repo = await world.init();
  const files = filesOf(repo);
  expect(files.find("1".repeat(40))).toBeUndefined();
  const blobs = range(80_000).map((i) => `blob\n${data(`${i}`)}`);
  git(repo.with({ MALLOC_TOP_PAD_: "4194304" }), "fast-import --quiet --depth=0", blobs.join(""));

  const some = everyObject(repo).filter(({ oid }) => /^(00|7f|ff)/.test(oid));
  expect(some.length).toBeGreaterThan(3 * 256);
  expect(some.filter((object) => !isSame(files.find(object.oid), object))).toEqual([]);
  files.close();
});

test("what the files do not give, git does", async ({ world }) => {
  const repo = await history(world, { commits: 2, lines: 500_000 });
  const large = await repo.git("rev-parse many:long");
  git(repo, "repack -adq");
  const reader = new ObjectReader(await findRepository(repo.path, repo.env));

  expect(filesOf(repo).find(large)).toBeUndefined();
  expect(filesOf(repo).find(await repo.git("rev-parse many~:long"))).toBeUndefined();
  expect((await reader.read(large, "blob")).length).toBeGreaterThan(5_000_000);
  reader.close();
  reindex("1")(repo);
  const tag = await repo.git("rev-parse v1");
  expect(filesOf(repo).find(tag)).toBeUndefined();
  expect((await reader.find(tag)).type).toBe("tag");
  reader.close();

  reindex("2")(repo);
  const newer = readFileSync(packFile(repo, ".idx")).fill(3, 7, 8);
  chmodSync(packFile(repo, ".idx"), 0o644);
  writeFileSync(packFile(repo, ".idx"), newer);
  expect(filesOf(repo).find(tag)).toBeUndefined();
});

test("a damaged pack never gives other content", async ({ world }) => {
  const repo = await history(world, { commits: 6, lines: 60 });
  git(repo, "repack -adfq");
  const [objects, path] = [everyObject(repo), packFile(repo, ".pack")];
  const whole = readFileSync(path);
  chmodSync(path, 0o644);
  let refused = 0;

  for (let at = 12; at < whole.length - 20; at += 7) {
    const flipped = Buffer.from(whole);
    flipped[at] ^= 4;
    for (const damaged of [flipped, whole.subarray(0, at)]) {
      writeFileSync(path, damaged);
      const files = filesOf(repo);
      const found = objects.map((object) => [files.find(object.oid), object]);
      files.close();
      refused += found.filter(([got]) => !got).length;
      expect(found.filter(([got, object]) => got && !isSame(got, object))).toEqual([]);
    }
  }
  expect(refused).toBeGreaterThan(0);
});
