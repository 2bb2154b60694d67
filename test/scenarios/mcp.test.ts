import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { connectMcp } from "../support/faces.mjs";
import { range, test } from "../support/fixtures.ts";

const PATIENCE = { timeout: 60_000 };

async function connect(repo, options = {}) {
  const client = await connectMcp(repo, options);
  onTestFinished(() => client.close());
  return client;
}

const isRunning = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

test("the SDK's client plans, claims, closes and lands; a failed gate is an error", async ({
  repo,
}) => {
  await repo.commit({ ".muconfig": '[mu "gate.test"]\ncommand = test ! -e broken\n' });
  await repo.mu("init");
  const { tool } = await connect(repo.with({ MU_AGENT_NAME: "ada" }));
  const finish = async (name) => {
    await tool("task_add", { name, title: `Write ${name}`, impact: 80 });
    const claimed = await tool("task_claim", { name, workspace: true });
    const { path } = await repo.mu("workspace path ada");
    expect(claimed).toEqual({ isError: false, text: expect.stringContaining(path) });
    expect(await repo.task(name)).toMatchObject({ owner: "ada", impact: 80 });
    await repo.at(path).commit({ [name]: "code\n" });
    expect(await tool("task_close", { name })).toMatchObject({ isError: false });
    return tool("land");
  };

  expect(await finish("parser")).toMatchObject({ isError: false });
  expect(await finish("broken")).toEqual({
    isError: true,
    text: expect.stringMatching(/broken.*\(exit 8\)$/s),
  });
  expect(await repo.files("main")).toEqual([".muconfig", "README.md", "parser"]);
});

test("the tools are few and small, and refuse what the command line refuses", async ({ repo }) => {
  await repo.add("parser");
  await repo.mu("workstream init other");
  const client = await connect(repo, { args: ["-w", "app"] });
  const { tools } = await client.listTools();

  // JSON of this kind takes about four characters a token, and the budget is 3,000 tokens.
  expect(JSON.stringify(tools).length + client.getInstructions().length).toBeLessThan(10_500);
  const fields = tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties));
  expect(fields.filter((key) => ["cli", "command", "exec", "force"].includes(key))).toEqual([]);
  expect(await client.tool("task_show", { name: "parsre" })).toEqual({
    isError: true,
    text: `${(await repo.run("task show parsre -w app")).stderr}(exit 3)`,
  });
  for (const [name, input, cause] of [
    ["task_add", { title: 7 }, "--title must be text"],
    ["task_claim", { name: "parser", force: true }, "Unknown input force"],
    ["log", { text: "a write through a tool that only reads" }, "Unknown input text"],
    ["task_wait", { names: ["parser"], timeout: 0.01 }, "(exit 5)"],
  ]) {
    expect(await client.tool(name, input)).toEqual({
      isError: true,
      text: expect.stringContaining(cause),
    });
  }
  await expect(client.tool("task_delete")).rejects.toThrow("no tool task_delete");
});

test("calls run at once: a wait blocks none, and one claim wins", async ({ repo }) => {
  await repo.add("a");
  const { tool } = await connect(repo, { versionNegotiation: { mode: "auto" } });

  const waiting = tool("task_wait", { names: ["a"] });
  const claims = await Promise.all(
    range(8).map((i) => tool("task_claim", { name: "a", for: `w${i}` })),
  );
  await Promise.all(range(8).map((i) => tool("task_note", { name: "a", text: `note ${i}` })));
  await tool("task_close", { name: "a" });

  expect(claims.filter(({ isError }) => !isError)).toHaveLength(1);
  expect(await waiting).toMatchObject({ isError: false });
  expect((await repo.mu("task notes a")).total).toBe(8);
});

test("cancelling a landing ends its gate, and blames nobody", async ({ world, repo }) => {
  const mark = join(world.path, "pid");
  await repo.commit({
    ".muconfig": `[mu "gate.test"]\ncommand = echo $$ > ${mark}.new && mv ${mark}.new ${mark} && exec sleep 300\n`,
  });
  await repo.mu("init");
  await repo.add("a");
  await repo.finish("a", { "a.js": "a\n" });
  const { tool } = await connect(repo);
  const [cancel, progress] = [new AbortController(), []];

  const landing = tool("land", {}, { signal: cancel.signal, onprogress: (p) => progress.push(p) });
  await expect.poll(() => existsSync(mark) && progress.length > 0, PATIENCE).toBe(true);
  cancel.abort();

  await expect(landing).rejects.toThrow();
  await expect.poll(() => isRunning(Number(world.read("pid"))), PATIENCE).toBe(false);
  expect((await tool("state")).text).toContain("Done, not landed (1)");
});

test("stdout holds only protocol, and the server ends with stdin, even in a wait", async ({
  repo,
}) => {
  await repo.add("a");
  const server = spawn("git", ["mu", "mcp", "--json"], { cwd: repo.path, env: repo.env });
  let stdout = "";
  server.stdout.on("data", (chunk) => {
    stdout += chunk;
  });
  const send = (id, method, params) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  const clientInfo = { name: "test", version: "1" };

  send(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  server.stdin.write("not JSON\n");
  send(2, "tools/call", { name: "task_wait", arguments: { names: ["a"], timeout: 0 } });
  send(3, "tools/call", { name: "task_note", arguments: { name: "a", text: "-" } });
  await expect.poll(() => stdout, PATIENCE).toContain('"id":3');
  server.stdin.end();

  expect(await once(server, "close")).toEqual([0, null]);
  const lines = stdout.trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).id)).toEqual([1, 3]);
  expect((await repo.mu("task notes a")).items[0].content).toBe("-");
});
