import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

export const BROKEN = "BROKEN\n";

/** Fails on a broken file, and on `left.js` beside `right.js`. First it runs what `duringGate` left. */
export const CHECK = [
  'if [ -f "$HOME/once" ]; then mv "$HOME/once" "$HOME/ran" && sh "$HOME/ran" || exit; fi',
  "grep -rs BROKEN --include='*.js' . && exit 1",
  "[ ! -f left.js ] || [ ! -f right.js ]",
].join("\n");

export const gateSection = (name, command, more = "") =>
  `[mu "gate.${name}"]\n\tcommand = ${JSON.stringify(command)}\n${more}\n`;

export const MUCONFIG = gateSection("test", "sh check.sh");

/** Gives the target a gate, which it has passed, and installs the hook. */
export async function gateTarget(repo, muconfig = MUCONFIG, files = {}) {
  await repo.commit({ ".muconfig": muconfig, "check.sh": CHECK, ...files }, "Add a gate");
  await repo.mu("init");
  await repo.mu("push");
}

/** Has the next gate run this script first, and fail if it does. */
export const duringGate = (repo, script) => repo.at(repo.env.HOME).write({ once: script });

/** A commit on `base`, made with no checkout. Null removes a file. */
export async function commitOn(repo, base, files, message = "A change") {
  const data = (content) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
  const changes = Object.entries(files).flatMap(([path, content]) =>
    content === null ? `D ${path}\n` : [`M 644 inline ${path}\n`, ...data(content)],
  );
  const header =
    "commit refs/drafts/last\nmark :1\ncommitter Ann <ann@example.com> 1700000000 +0000\n";
  const parts = [header, ...data(message), `from ${base}^0\n`, ...changes, "\nget-mark :1\n"];
  const input = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { stdout, stderr } = await repo.start("git", ["fast-import", "--quiet", "--force"], {
    input,
  });
  expect(stderr).toBe("");
  return stdout.trim();
}

/** Adds tasks and closes each with one commit on `base`. It is quicker than a workspace. */
export async function doneTasks(repo, filesByTask, base = "main") {
  for (const [name, files] of Object.entries(filesByTask)) {
    await repo.add(name);
    await repo.mu("task close", name, "--commits", await commitOn(repo, base, files, `Do ${name}`));
  }
}

export const goodFile = (name) => ({ [`${name}.js`]: `${name}\n` });
export const goodTasks = (...names) =>
  Object.fromEntries(names.map((name) => [name, goodFile(name)]));
export const namesIn = (items) => items.map(({ name }) => name);
export const lastNote = async (repo, name) =>
  (await repo.mu("task notes", name)).items.at(-1)?.content;

export function writeScript(place, path, body) {
  place.write({ [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(place.path, path), 0o755);
}

/** The tasks that the branch's commits name, oldest first. */
export async function trailersOn(place, branch = "main") {
  const log = await place.git("log --reverse --format=%B", branch);
  return [...log.matchAll(/^Mu-Task: \w+\/(.+)$/gm)].map(([, name]) => name);
}

export async function review(repo, name, ...verdict) {
  await repo.mu("task claim", name, "--for", "reviewer");
  return repo.mu("task close", name, ...verdict);
}
