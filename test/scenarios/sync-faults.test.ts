import { once } from "node:events";
import { existsSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { listOf } from "../../src/store/cbor.ts";
import { taskPath } from "../../src/store/format.ts";
import { itemsOf } from "../../src/store/plain-cbor.ts";
import { dropAfterPush, refsOf, script, test, tipOf } from "../support/sharing.ts";
import { readStored, storedBytes, writeStored } from "../support/stored.ts";

const REF = "refs/mu/ws/app";
const PATIENCE = { timeout: 60_000 };

async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Makes the clone's ssh hang, deaf to SIGTERM. Gives a function that says how it is. */
async function hangSsh(world, clone) {
  const body = `trap '' TERM; echo $$ >"${world.path}/ssh.pid"; exec sleep 300`;
  await clone.git("config core.sshCommand", script(world, "stuck", body));
  await clone.git("config ssh.variant ssh");
  await clone.git("remote set-url origin localhost:remote.git");
  return async () => {
    if (!existsSync(join(world.path, "ssh.pid"))) return "not started";
    const probe = await world.start("ps", ["-o", "stat=", "-p", world.read("ssh.pid").trim()]);
    return /^\s*[^Z\s]/.test(probe.stdout) ? "running" : "gone";
  };
}

test("a remote that hangs is given up on, and its ssh is ended", async ({ world, ann }) => {
  const ssh = await hangSsh(world, ann);
  await ann.git("config mu.timeout 2");
  const before = await tipOf(ann);

  const { error } = await ann.attempt("task claim parser");

  expect(error).toMatchObject({
    exitCode: 9,
    message: expect.stringContaining("no answer for 2 s"),
  });
  expect(await tipOf(ann)).toBe(before);
  await expect.poll(ssh, PATIENCE).toBe("gone");
});

test("a hung sync delays no write or wait, and its ssh dies with it", async ({ world, ann }) => {
  const ssh = await hangSsh(world, ann);
  await ann.git("config mu.timeout 10m");
  const syncing = ann.start("git-mu", ["sync"]);
  await expect.poll(ssh, PATIENCE).toBe("running");

  await ann.add("docs");
  expect((await ann.attempt("task wait docs --timeout 0.2")).exitCode).toBe(5);

  syncing.child.kill("SIGKILL");
  await expect.poll(ssh, PATIENCE).toBe("gone");
});

test("a remote that wants a password fails without a prompt, and shows no secret", async ({
  repo,
}) => {
  const host = await serve((_, response) =>
    response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end(),
  );

  const asked = await repo.attempt("sync", `http://${host}/plan.git`);
  const token = await repo.attempt("sync", `http://s3cret@${host}/plan.git`);
  const wrong = await repo.attempt("sync", `http://me:s3cret@${host}/plan.git`);

  expect(asked.error).toMatchObject({
    exitCode: 9,
    message: expect.stringContaining("prompts disabled"),
  });
  expect([token.exitCode, wrong.exitCode]).toEqual([9, 9]);
  const slashed = await repo.attempt("sync", `http://127.0.0.1:s3cret/x@${host}/plan.git`);
  expect(token.stderr + wrong.stderr + slashed.stderr).not.toContain("s3cret");
  expect(repo.read(".git/config")).not.toContain(host);
});

test("credentials in a URL are used once and never stored", async ({ repo, remote }) => {
  const url = "http://me:s3cret@127.0.0.1/plan.git";
  const env = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${remote.path}.insteadOf`,
    GIT_CONFIG_VALUE_0: url,
  };

  const { exitCode, stdout, stderr } = await repo.with(env).run("sync", url);

  expect(exitCode).toBe(0);
  expect(await repo.git("config mu.remote")).toBe("http://127.0.0.1/plan.git");
  expect(stdout + stderr + (await refsOf(repo))).not.toContain("s3cret");
  expect((await repo.start("grep", ["-r", "s3cret", ".git"])).exitCode).toBe(1);
});

test("a push whose answer is lost applies once", async ({ ann, remote }) => {
  await dropAfterPush(ann);
  await ann.mu("task note parser Once");

  await ann.mu("sync");

  expect(await tipOf(remote)).toBe(await tipOf(ann));
  expect((await ann.mu("task notes parser")).total).toBe(1);
});

test("a killed fetch's lock clears itself; a stuck one on the remote is reported", async ({
  ann,
  bob,
  remote,
}) => {
  await ann.mu("task claim parser");
  const lock = `.git/${(await refsOf(bob, "refs/mu/local/remotes"))[0]}.lock`;
  bob.write({ [lock]: "" });
  utimesSync(join(bob.path, lock), 1, 1);

  expect((await bob.mu("sync")).pulled).toBe(1);

  remote.write({ [`${REF}.lock`]: "" });
  await remote.git("config core.filesRefLockTimeout 0");
  const { error } = await bob.attempt("task claim cache");
  expect(error).toMatchObject({ exitCode: 9, message: expect.stringContaining("app.lock") });
});

test("fetched data that breaks the format is refused by name, and the rest syncs", async ({
  ann,
  bob,
  remote,
}) => {
  const good = await tipOf(remote);
  const op = { ...readStored(remote, `${REF}:op`), count: 4 };
  const { changes, ...header } = op;
  const [{ after }] = changes;
  const shard = `tasks/${taskPath(after.task.id)}`;
  // The bytes of a task that stays as it was, beside its twin.
  const item = itemsOf(storedBytes(remote, `${good}:${shard}`)).find((each) =>
    each.includes("cache"),
  );
  const withTwin = (twin) => ({ op, [shard]: listOf([item, twin]) });
  const withTask = (fields) => ({
    op,
    [shard]: readStored(remote, `${good}:${shard}`).map((task) => ({ ...task, ...fields })),
  });
  await bob.mu("workstream init other");

  for (const [cause, ...commits] of [
    ["not CBOR", { op, [shard]: Buffer.from([0x9b, 0xff]) }],
    ["over the limit", withTask({ title: "é".repeat(600) })],
    ["name", withTask({ name: "../../hooks/pre-push" })],
    ["on a cycle", withTask({ blockedBy: [after.task.id] })],
    [
      "appears twice",
      withTwin(Buffer.from(item.toString("latin1").replace("cache", "cachy"), "latin1")),
    ],
    ["appears twice", withTwin(item)],
    ["format version 2", { op, format: { version: 2 } }],
    ["does not count more", { op: { ...op, count: 1 } }],
    ["mixes up", { op: { ...op, changes: [{ ...changes[0], id: op.id }] } }],
    ["changes file", { op: header, changes: [{ kind: "edge" }] }],
    // A good tip does not excuse what lies under it.
    ["op file", { op: { count: 4 } }, { op: { ...op, count: 5 } }],
  ]) {
    await remote.git("update-ref", REF, good);
    for (const files of commits) await writeStored(remote, REF, files);
    await bob.mu("log -w other", cause);

    const { error } = await bob.attempt("sync");

    expect(error.message).toMatch(/^app: /);
    expect(error.message).toContain(cause);
    expect(await tipOf(bob)).toBe(good);
    expect(await tipOf(remote, "other")).toBe(await tipOf(bob, "other"));
  }
  expect((await bob.attempt("task claim app/parser")).exitCode).toBe(1);

  await remote.git("update-ref -d", REF);
  await remote.git("update-ref", "refs/mu/ws/--Odd", good);
  expect((await ann.attempt("sync")).error.message).toContain("--Odd");
  expect(await tipOf(remote)).toBe(good);
  expect(await refsOf(ann, "refs/mu/ws")).toEqual([REF, "refs/mu/ws/other"]);
});

test("a remote that was renamed is named, with the sync that follows it", async ({ ann }) => {
  await ann.git("remote rename origin hub");

  const { error } = await ann.attempt("sync");

  expect(error).toMatchObject({ exitCode: 9, nextSteps: [{ command: "git mu sync hub" }] });
});

test("a fetched note that is there already, on another page, is refused", async ({
  ann,
  bob,
  remote,
}) => {
  await ann.mu("task note parser Once");
  await ann.mu("sync");
  await bob.mu("sync");
  const page = (await remote.files(REF)).find((path) => path.startsWith("notes/"));
  const op = readStored(remote, `${REF}:op`);
  await writeStored(remote, REF, {
    op: { ...op, count: op.count + 1 },
    [page.replace(/0$/, "1")]: storedBytes(remote, `${REF}:${page}`),
  });

  expect((await bob.attempt("sync")).error.message).toContain("appears twice");
  expect((await bob.mu("task notes parser")).total).toBe(1);
});

test("a remote's words cannot name a file to be removed as a lock", async ({ ann }) => {
  await ann.commit({ "yarn.lock": "Kept" });
  utimesSync(join(ann.path, "yarn.lock"), 1, 1);
  const said = "Unable to create '/x/refs/mu/local/../../../../yarn.lock'";
  await ann.git("config remote.origin.uploadpack", script(ann, ".git/lie", `echo "${said}" >&2`));

  expect((await ann.attempt("sync")).exitCode).toBe(9);
  expect(ann.read("yarn.lock")).toBe("Kept");
});
