import { existsSync } from "node:fs";
import { expect } from "vitest";
import { scripted, test, until } from "../support/crew-fixtures.ts";
import { range } from "../support/fixtures.ts";

const WAIT_FOR_GO = "$ until [ -e go ]; do sleep 0.05; done; echo went";

test("an agent takes a task from brief to commit to close", async ({ repo, crew }) => {
  await repo.add("parser");
  const { workspace } = await crew.spawn(repo, "worker", "--workspace");
  await repo.mu("task claim parser --for worker");

  const answer = await crew.ask(
    repo,
    "worker",
    "$ echo a > a.txt; git add .; git commit -qm Parse; git mu me; echo port $MU_PORT\n$ git mu task close parser",
    "--fresh",
  );

  expect(answer).toMatchObject({ outcome: "done", runs: 1, lastError: null });
  expect(answer.lastText).toMatch(/^worker in app\n.*Owns\n {2}parser.*port \d+/s);
  expect((await repo.task("parser")).commits).toHaveLength(1);
  expect((await repo.mu("agent read worker")).text).toContain("worker in app");
  expect(await crew.ask(repo, "worker", "$ echo overloaded; exit 1")).toMatchObject({
    outcome: "error",
    lastError: "overloaded",
  });
  expect(await repo.mu("agent close worker")).toMatchObject({ closed: true, workspace });
  expect(await repo.names("agent list")).toEqual([]);
});

test("any text arrives whole and once, even in copy mode", async ({ repo, crew }) => {
  const { pane } = await crew.spawn(repo, "worker");
  const texts = ["a;", "Enter", "-n", "👩‍🚀 é\t#{pane_id}\n`x` $(y)", "line\n".repeat(20_000)];

  for (const text of texts) {
    await crew.tmux("copy-mode", "-t", pane);
    await crew.ask(repo, "worker", text);
  }
  await crew.ask(repo, "worker", "one\x1b[201~\rtwo");

  expect(crew.prompts("worker")).toEqual([...texts, "one\\x1b[201~\\x0dtwo"]);
});

test("a send that is killed before its Enter can be run again", async ({ repo, crew, world }) => {
  await crew.spawn(repo, "worker");
  const tmux = (await world.start("sh", ["-c", "command -v tmux"])).stdout.trim();
  world.write({
    "fatal/tmux": `#!/bin/sh\ncase "$*" in *Enter*) kill -9 $PPID; exit;; esac\nexec ${tmux} "$@"\n`,
  });
  await world.start("chmod", ["+x", "fatal/tmux"]);

  await repo.with({ PATH: `${world.path}/fatal:${world.env.PATH}` }).run("agent send worker hello");
  expect(crew.prompts("worker")).toEqual([]);
  await crew.ask(repo, "worker", "hello");

  expect(crew.prompts("worker")).toEqual(["hello"]);
});

test("a busy agent gets plain prompts after its run, in order, and steering now", async ({
  repo,
  crew,
}) => {
  await crew.spawn(repo, "worker");
  expect(await repo.mu("agent send worker", WAIT_FOR_GO)).toMatchObject({
    delivered: true,
    runs: 0,
  });

  expect(await repo.mu("agent send worker second")).toMatchObject({
    delivered: null,
    queued: true,
  });
  await repo.mu("agent send worker", "$ echo third");
  await repo.mu("agent send worker now --steer");
  expect((await repo.attempt("agent send worker other --fresh")).exitCode).toBe(4);
  expect((await repo.attempt("agent wait worker --timeout 0.1")).exitCode).toBe(5);
  repo.write({ go: "" });

  // No wait is running: the end of each run delivers the next prompt.
  await until(() => crew.prompts("worker").length === 4);
  expect(crew.prompts("worker")).toEqual([WAIT_FOR_GO, "now", "second", "$ echo third"]);
  expect((await repo.mu("agent wait worker --after-runs 0")).agents[0].lastText).toBe("third");
});

test("a run can be interrupted, aborted, kicked and closed", async ({ repo, crew }) => {
  const { pid } = await crew.spawn(repo, "worker");
  await repo.mu("agent send worker", WAIT_FOR_GO);
  expect((await crew.ask(repo, "worker", "$ echo new", "--interrupt")).lastText).toBe("new");

  await repo.mu("agent send worker", WAIT_FOR_GO);
  expect((await repo.mu("agent abort worker")).aborted).toBe(true);
  expect((await repo.mu("agent abort worker")).aborted).toBe(false);

  await repo.mu("agent send worker", "$ touch began; sleep 600");
  await until(() => existsSync(`${repo.path}/began`));
  expect((await repo.mu("agent kick worker")).signalled).not.toEqual([]);
  expect((await repo.mu("agent wait worker")).agents[0]).toMatchObject({ runs: 4 });

  await repo.mu("agent close worker");
  await until(async () => (await repo.start("ps", ["-p", pid])).exitCode !== 0);
});

test("8 spawns at once start with exact arguments, and never run the user's shell", async ({
  repo,
  crew,
  world,
}) => {
  world.write({ shell: `#!/bin/sh\ntouch ${world.path}/shell-ran; sleep 3; exec sh "$@"\n` });
  await world.start("chmod", ["+x", "shell"]);
  const command = `printf '%s|' 'a b;' '#{x}' "$MU_AGENT_NAME" "$NOTE"; cat`;

  await Promise.all(
    range(8).map((i) =>
      repo
        .with({ SHELL: `${world.path}/shell`, NOTE: `it's ${i}` })
        .mu(`agent spawn w${i} --command`, command),
    ),
  );

  for (const i of range(8)) {
    const text = await until(async () => (await repo.mu(`agent read w${i}`)).text);
    expect(text).toBe(`a b;|#{x}|w${i}|it's ${i}|`);
  }
  expect((await crew.tmux("list-sessions")).stdout.trim().split("\n")).toHaveLength(1);
  expect(existsSync(`${world.path}/shell-ran`)).toBe(false);

  const sent = await repo.attempt("agent send w0 hello");
  expect(sent).toMatchObject({ exitCode: 0, json: { delivered: null } });
  expect(sent.stderr).toContain("warning:");
  expect((await crew.agent(repo, "w0")).state).toBe("unknown");
});

test("nothing is typed into a dialog, or a shell that the agent exited to", async ({
  repo,
  crew,
}) => {
  await repo.attempt(
    "agent spawn asks --command",
    "printf 'Trust this folder? [y/N] '; cat > typed",
  );
  await crew.spawn(repo, "quits", "--command", `${scripted()}; exec sh -i`);
  await crew.spawn(repo, "guarded");
  await repo.mu("agent send guarded", "$ git mu agent signal needs_permission; sleep 600");
  await repo.mu("agent send quits", "$ kill $PPID");
  await until(async () => /[$#]$/.test((await repo.mu("agent read quits")).text));
  const waited = await repo.attempt("agent wait guarded");

  expect(waited.exitCode).toBe(7);
  expect((await repo.attempt("agent send asks y")).exitCode).toBe(7);
  expect((await repo.attempt("agent send guarded y --steer")).exitCode).toBe(7);
  expect((await repo.attempt("agent send quits --steer", "touch ran")).error.error).toBe(
    "agent_exited",
  );
  expect(repo.read("typed")).toBe("");
  expect(crew.prompts("guarded")).toHaveLength(1);
});

test("only the named agent is touched", async ({ repo, crew, world }) => {
  const other = await world.init("other");
  await other.mu("workstream init app");
  await crew.spawn(repo, "worker-10");
  await crew.spawn(repo, "worker-1");
  await crew.spawn(other, "worker-1");

  await crew.ask(repo, "worker-1", "hello");
  await repo.mu("agent close worker-1");

  expect(crew.prompts("worker-1")).toEqual(["hello"]);
  expect(await crew.agent(repo, "worker-10")).toMatchObject({ state: "needs_input", runs: 0 });
  expect(await crew.agent(other, "worker-1")).toMatchObject({ state: "needs_input", runs: 0 });
  expect((await other.attempt("agent spawn worker-1 --cli scripted")).exitCode).toBe(4);
});

test("a missing tmux or CLI is a clear error, and leaves nothing", async ({
  repo,
  crew,
  world,
}) => {
  await world.start("sh", [
    "-c",
    "mkdir few; ln -s $(command -v git node git-mu) $(command -v node) $(command -v git-mu) few",
  ]);
  const noTmux = repo.with({ PATH: `${world.path}/few` });

  expect((await noTmux.attempt("agent spawn a --workspace")).error.error).toBe("tmux_missing");
  expect((await repo.attempt("agent spawn a --workspace --cli nonesuch")).error.error).toBe(
    "cli_missing",
  );
  const failed = await repo.attempt(
    "agent spawn a --workspace --cli pi --command",
    "echo no key; false",
  );

  expect(failed).toMatchObject({
    exitCode: 6,
    error: { message: expect.stringContaining("no key") },
  });
  expect(await repo.names("agent list")).toEqual([]);
  expect((await repo.mu("workspace list")).items).toEqual([]);
  expect((await crew.tmux("list-panes", "-a")).stdout).toBe("");
});
