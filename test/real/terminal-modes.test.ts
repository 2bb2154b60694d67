import { existsSync } from "node:fs";
import { expect } from "vitest";
import { test, until } from "../support/crew-fixtures.ts";

const holds = (repo, file, text) =>
  until(() => existsSync(`${repo.path}/${file}`) && repo.read(file) === text);

test("an interrupt reaches readline whole, and no pane that is synchronized with it", async ({
  repo,
  crew,
}) => {
  await repo.mu("agent spawn shell --command", "bash --norc");
  await crew.tmux("split-window", "-d", "-c", repo.path, "cat > beside");
  await crew.tmux("set-option", "-w", "synchronize-panes", "on");

  await repo.mu("agent send shell --interrupt", "echo hello > out");

  await holds(repo, "out", "hello\n");
  await crew.tmux("set-option", "-w", "synchronize-panes", "off");
  await crew.tmux("send-keys", "-t", ":.1", "mine", "Enter");
  await until(() => repo.read("beside").includes("mine"));
  expect(repo.read("beside")).toBe("mine\n");
});

test("a line that the terminal would cut is refused", async ({ repo, crew: _ }) => {
  await repo.mu("agent spawn cat --command", "echo up; cat > out");
  const lines = `${"x".repeat(900)}\n`.repeat(7);

  expect((await repo.attempt("agent send cat", "y".repeat(6003))).error.error).toBe(
    "line_too_long",
  );

  await repo.mu("agent send cat", `${lines}end`);
  await holds(repo, "out", `${lines}end\n`);
});
