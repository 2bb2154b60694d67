import { cpSync, existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect } from "vitest";
import { Context, closeSession, openSession } from "../../src/flows/context.ts";
import { targetBaseline, unverifiedOnTarget } from "../../src/flows/ship/verify.ts";
import { encode } from "../../src/store/cbor.ts";
import { needs, PROJECT, test, useNewGit } from "../support/fixtures.ts";
import {
  BROKEN,
  CHECK,
  commitOn,
  doneTasks,
  duringGate,
  gateTarget,
  goodFile,
  goodTasks,
  MUCONFIG,
  trailersOn,
  writeScript,
} from "../support/shipping.ts";

const HUSKY = join(PROJECT, "node_modules", ".bin", "husky");
const LEFTHOOK = process.env.MU_TEST_LEFTHOOK;
const needLefthook = (context) =>
  needs(context, LEFTHOOK, "lefthook; set MU_TEST_LEFTHOOK to its path");

async function expectRefused(place, cause = "is not verified", ...args) {
  const { exitCode, stderr } = await place.tryGit(
    "push origin",
    ...(args.length ? args : ["HEAD:main"]),
  );
  expect(stderr).toContain(cause);
  expect(exitCode).not.toBe(0);
}

async function succeed(place, program, ...args) {
  expect(await place.start(program, args)).toMatchObject({ exitCode: 0 });
}

/** A hook of the user's, which keeps its arguments and its input. */
const THEIR_HOOK = '{ echo "$1"; cat; } >"$HOME/theirs"';

const MANAGERS = {
  "a hook of the user's": (repo) => writeScript(repo, ".git/hooks/pre-push", THEIR_HOOK),
  async "a global hooks folder"(repo) {
    writeScript(repo.at(repo.env.HOME), "hooks/pre-push", THEIR_HOOK);
    await repo.git("config --global core.hooksPath ~/hooks");
  },
  husky: (repo) => succeed(repo, HUSKY),
  lefthook: (repo) => succeed(repo, LEFTHOOK, "install"),
};

const MANAGERS_FILES = {
  ".husky/pre-push": THEIR_HOOK,
  "theirs.sh": THEIR_HOOK,
  "lefthook.yml":
    "pre-push:\n  commands:\n    theirs:\n      run: sh theirs.sh {1}\n      use_stdin: true\n",
};

describe.for(["the system's git", "a current git"])("on %s", (version) => {
  const useGit = (context, world) => version === "a current git" && useNewGit(context, world);

  test.for(
    Object.keys(MANAGERS).flatMap((name) => [
      [name, "before"],
      [name, "after"],
    ]),
  )(
    "%s, installed %s ours, still runs with the same input",
    async ([name, order], { world, repo, remote, skip, task }) => {
      if (name === "lefthook") needLefthook({ skip, task });
      await useGit({ skip, task }, world);
      await repo.commit({ ".muconfig": MUCONFIG, "check.sh": CHECK, ...MANAGERS_FILES });
      if (order === "after") await repo.mu("hooks install");
      await MANAGERS[name](repo);
      const global = world.read("home/.gitconfig");
      if (order === "before") await repo.mu("hooks install");
      const [from, to] = [await remote.git("rev-parse main"), await repo.commit(goodFile("a"))];

      await expectRefused(repo);
      await repo.mu("gate run");
      rmSync(join(world.env.HOME, "theirs"), { force: true });
      await repo.git("push origin main");

      expect(world.read("home/theirs")).toBe(
        `origin\nrefs/heads/main ${to} refs/heads/main ${from}\n`,
      );
      expect(world.read("home/.gitconfig")).toBe(global);
      expect(await repo.git("status --porcelain")).toBe("");

      await repo.mu("hooks uninstall");
      const unverified = await repo.commit(goodFile("b"));
      await repo.git("push origin main");
      expect(world.read("home/theirs")).toContain(unverified);
    },
  );

  test("a new workspace in a husky repository refuses an unverified push", async ({
    world,
    repo,
    remote,
    skip,
    task,
  }) => {
    await useGit({ skip, task }, world);
    await gateTarget(repo, MUCONFIG, MANAGERS_FILES);
    await MANAGERS.husky(repo);
    await repo.add("a");
    const workspace = await repo.claim("a");
    await workspace.commit(goodFile("a"));

    await expectRefused(workspace);
    expect(await remote.files("main")).not.toContain("a.js");
  });

  test("installing twice and uninstalling leaves hooks and config as they were", async ({
    world,
    repo,
    skip,
    task,
  }) => {
    await useGit({ skip, task }, world);
    writeScript(repo, ".git/hooks/pre-commit", "echo theirs says no; exit 1");
    const snapshot = () => [repo.read(".git/config"), readdirSync(join(repo.path, ".git/hooks"))];
    const before = snapshot();

    await repo.mu("hooks install");
    await repo.mu("hooks install");
    expect((await repo.tryGit("commit --allow-empty -m A")).stderr).toContain("theirs says no");
    await repo.mu("hooks uninstall");

    expect(snapshot()).toEqual(before);
    expect(existsSync(join(repo.path, ".git/mu/hooks"))).toBe(false);
  });

  test("the hook outlives a move of the clone", async ({ world, repo, remote, skip, task }) => {
    await useGit({ skip, task }, world);
    await gateTarget(repo);
    renameSync(repo.path, join(world.path, "moved [here]"));
    const moved = world.at("moved [here]");
    const commit = await moved.commit(goodFile("a"));

    await expectRefused(moved);
    await moved.mu("push");
    expect(await remote.git("rev-parse main")).toBe(commit);
  });

  test("a server refuses what --no-verify lets through, and its own hook still runs", async ({
    world,
    repo,
    remote,
    skip,
    task,
  }) => {
    await useGit({ skip, task }, world);
    writeScript(remote, "hooks/pre-receive", 'cat >>"$HOME/received"');
    await remote.mu("hooks install --server");
    await repo.mu("init --gate-remote origin");
    await gateTarget(repo);
    await repo.commit(goodFile("untested"));

    await expectRefused(repo, "is not verified", "--no-verify", "main");
    await expectRefused(repo, "drops commits", "--no-verify", "--force", "main~2:main");
    await expectRefused(repo, "cannot be removed", "--no-verify", ":refs/mu/gates/v1");
    await doneTasks(repo, goodTasks("a"), "origin/main");
    const { commit } = await repo.mu("land");

    expect(await trailersOn(remote)).toEqual(["a"]);
    expect(world.read("home/received")).toContain(`${commit} refs/heads/main`);
    expect(await remote.git("for-each-ref --format=%(refname) refs/mu")).toBe("refs/mu/gates/v1");
  });
});

test("lefthook's install during a workspace's set-up leaves no gap", async ({
  repo,
  remote,
  skip,
  task,
}) => {
  needLefthook({ skip, task });
  const setup = `[mu "workspace"]\nsetup = ${LEFTHOOK} install\n`;
  await gateTarget(repo, MUCONFIG + setup, MANAGERS_FILES);
  const commit = await repo.commit(goodFile("a"));

  await repo.mu("workspace create worker");

  await expectRefused(repo);
  expect(await remote.git("rev-parse main")).not.toBe(commit);
});

test("the hook is inert without a gate, and then guards the target and nothing else", async ({
  world,
  repo,
  remote,
}) => {
  await repo.mu("init");
  await repo.commit(goodFile("a"));
  await repo.git("push");
  await gateTarget(repo);
  await repo.commit({ ".muconfig": null });

  await expectRefused(repo);
  await expectRefused(repo, "deletes main", ":main");
  await expectRefused(repo, "drops commits", "--force", "origin/main~1:main");
  await repo.git("remote add alias", `${remote.path}/`);
  for (const same of ["alias", `file://${remote.path}`]) {
    expect((await repo.tryGit("push", same, "main")).stderr).toContain("is not verified");
  }
  await repo.git("push origin main:topic");
  await world.git("init -q --bare fork.git");
  await repo.git("remote add fork ../fork.git");
  await repo.git("push fork main");
});

test("off PATH the hook finds git-mu where it was; with none, only the target is closed", async ({
  world,
  repo,
  remote,
}) => {
  for (const part of ["bin", "dist", "hooks"])
    cpSync(join(PROJECT, part), join(world.path, "copy", part), { recursive: true });
  await gateTarget(repo);
  await succeed(repo, join(world.path, "copy/bin/git-mu"), "hooks", "install");
  await repo.commit(goodFile("a"));
  const folders = world.env.PATH.split(delimiter).filter(
    (each) => !existsSync(join(each, "git-mu")),
  );
  const bare = repo.with({ PATH: folders.join(delimiter) });

  await expectRefused(bare);
  rmSync(join(world.path, "copy"), { recursive: true });
  await expectRefused(bare, "git-mu was not found");
  await bare.git("push origin main:topic");
  expect((await repo.mu("push")).commit).toBe(await remote.git("rev-parse main"));
});

test("gate records reach no remote that the user did not name", async ({ world, repo, remote }) => {
  await world.git("init -q --bare private.git");
  await repo.mu("init --remote ../private.git");
  await gateTarget(repo);
  await doneTasks(repo, goodTasks("a"));
  await repo.mu("land");

  expect(await remote.git("for-each-ref refs/mu")).toBe("");
  expect(await world.at("private.git").git("for-each-ref refs/mu")).toContain("refs/mu/gates/v1");
});

test("commits that went round the hook can be listed, back to the last verified one", async ({
  world,
  repo,
}) => {
  await world.addRemote(repo);
  await gateTarget(repo);
  const skipped = [await repo.commit(goodFile("a")), await repo.commit({ ".muconfig": null })];
  await repo.git("push --no-verify");
  const session = await openSession(repo.path, repo.env);
  const context = new Context(session, { warn() {}, progress() {} });

  expect(await unverifiedOnTarget(context)).toEqual(skipped.toReversed());
  expect((await targetBaseline(context)).verified).toBe(false);
  await closeSession(session);
});

test("hosted CI verifies a push against the gates from before it", async ({
  world,
  repo,
  remote,
}) => {
  await repo.mu("init --gate-remote origin");
  await gateTarget(repo);
  const before = await remote.git("rev-parse main");
  await repo.commit({ ".muconfig": '[mu "gate.test"]\ncommand = true\n', "a.js": BROKEN });
  await repo.attempt("gate run");
  await repo.git("push --no-verify");
  const ci = await world.clone(remote, "ci");
  await ci.git("checkout -q --detach");

  expect((await ci.attempt("verify --fetch --base", before)).exitCode).toBe(8);
  expect((await ci.attempt("verify --fetch --base", "0".repeat(40), before)).exitCode).toBe(0);
});

test("with allowed signers, only a record that one of them signed counts", async ({
  world,
  repo,
  remote,
  skip,
  task,
}) => {
  for (const key of ["trusted", "agent"]) {
    const { exitCode } = await world.start("ssh-keygen", [
      "-q",
      "-t",
      "ed25519",
      "-N",
      "",
      "-f",
      key,
    ]);
    needs({ skip, task }, exitCode === 0, "ssh-keygen");
  }
  await gateTarget(repo);
  remote.write({ signers: `\ufefflander ${world.read("trusted.pub").trim()}\r\n` });
  await remote.git("config mu.allowedSigners signers");
  await remote.mu("hooks install --server");
  await repo.mu("init --gate-remote origin");
  const signedBy = (key) =>
    repo.with({
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "mu.signingKey",
      GIT_CONFIG_VALUE_0: `../${key}`,
    });
  const commit = await repo.commit(goodFile("a"));

  expect((await repo.attempt("push")).error.message).toContain("signed by an allowed key");
  expect((await signedBy("agent").attempt("push")).exitCode).toBe(9);
  await signedBy("trusted").mu("push");
  expect(await remote.git("rev-parse main")).toBe(commit);

  // A signed pass, copied to another tree.
  const [{ record }] = (await remote.mu("verify main")).gates;
  const other = await repo.commit(goodFile("b"));
  const tree = await repo.git("rev-parse HEAD^{tree}");
  const path = `${tree.slice(0, 2)}/${tree.slice(2)}/${record.id}`;
  const forged = await commitOn(repo, "refs/mu/gates/v1", {
    [path]: encode({ ...record, tree, commit: other }),
  });
  await repo.git("update-ref refs/mu/gates/v1", forged);
  expect((await repo.mu("verify")).verified).toBe(true);
  await expectRefused(repo, "signed by an allowed key", "main", "refs/mu/gates/v1");

  // A signed failure cannot be dropped, or answered by an unsigned pass.
  await signedBy("trusted").mu("gate run");
  const passing = await remote.git("rev-parse refs/mu/gates/v1");
  duringGate(repo, "exit 1");
  await signedBy("trusted").attempt("gate run");
  await expectRefused(repo, "cannot be removed", "--force", `${passing}:refs/mu/gates/v1`);
  await repo.mu("gate run");
  await expectRefused(repo, "gate test failed", "main");
});
