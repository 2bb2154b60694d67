import { existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { test } from "../support/board-fixtures.ts";
import { PROJECT } from "../support/fixtures.ts";
import { doneTasks, goodTasks } from "../support/shipping.ts";

/** Unlike `fetch`, this sends its path and its Host header as they are given. */
function ask(url, options) {
  return new Promise((resolve, reject) => {
    request(url, options, async (response) => {
      const { statusCode: status, headers } = response;
      resolve({ status, headers, body: await text(response) });
    })
      .on("error", reject)
      .end();
  });
}

test("the board answers only to its own host, its token and GET", async ({ repo, serve }) => {
  await repo.add("parser");
  const [{ url }, other] = await Promise.all([serve(repo), serve(repo)]);
  const { hostname, pathname: base, port } = new URL(url);
  const statusOf = async (path, options = {}) => (await ask(url, { path, ...options })).status;

  expect(hostname).toBe("127.0.0.1");
  const page = await ask(url, {});
  expect(page.status).toBe(200);
  expect(page.headers["referrer-policy"]).toBe("no-referrer");
  expect(page.headers["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'self';/,
  );
  expect(page.headers["set-cookie"]).toBeUndefined();
  expect(await statusOf(base.slice(0, -1))).toBe(308);

  for (const prefix of ["/", "//", new URL(other.url).pathname, `${base.slice(0, -2)}/`]) {
    for (const name of ["", "graph", "events", "board-page.mjs"]) {
      expect(await statusOf(prefix + name), prefix + name).toBe(403);
    }
  }
  for (const host of ["example.com", `localhost.example.com:${port}`, "127.0.0.1.example.com"]) {
    expect(await statusOf(`${base}graph`, { headers: { host } }), host).toBe(403);
  }
  expect(await statusOf(`${base}graph`, { headers: { host: "localhost:7400" } })).toBe(200);
  expect(await statusOf(`${base}graph`, { method: "POST" })).toBe(405);

  const unknown = ["cli.js", "../package.json", "constructor", "diff?task=HEAD", "task?task=../x"];
  for (const path of [...unknown, "diff?task=--output=x", "diff?task=parser", "graph?w=none"]) {
    expect(await statusOf(base + path), path).toBe(404);
  }
  expect(await statusOf(`${base}graph?w=../../heads/main`)).toBe(400);

  // Linux lists each listening socket, with its address and port in hex.
  if (existsSync("/proc/net/tcp")) {
    const hex = Number(port).toString(16).toUpperCase().padStart(4, "0");
    expect(readFileSync("/proc/net/tcp", "utf8")).toContain(`0100007F:${hex} 00000000:0000 0A`);
  }

  const refused = await Promise.all(
    [`--port ${port}`, "--port 70000", "-w none"].map((flags) => repo.attempt(`board ${flags}`)),
  );
  expect(refused.map(({ error }) => error.error)).toEqual([
    "port_refused",
    "usage",
    "workstream_not_found",
  ]);
});

test("the board shows held work and its diff, and writes nothing", async ({ repo, serve }) => {
  await doneTasks(repo, goodTasks("parser"));
  await repo.add("check", "--reviews", "parser");
  await repo.commit({ "later.js": "The target moves on\n" });
  const stored = async () => [await repo.git("for-each-ref"), await repo.git("count-objects")];
  const before = await stored();
  const { url } = await serve(repo);

  const [graph, queue, diff, found, ...rest] = await Promise.all(
    [
      "graph",
      "queue",
      "diff?task=check",
      "search?q=is:ready+DO",
      "gates",
      "crew",
      "timeline",
      "task?task=parser",
    ].map(async (path) => (await fetch(url + path)).json()),
  );

  expect(graph.nodes.map(({ stage }) => stage)).toEqual(["queued", "ready"]);
  expect(graph.edges).toEqual([{ from: "parser", to: "check", critical: false }]);
  expect(queue.held).toMatchObject([{ name: "parser", reason: "waits for review check" }]);
  expect(diff.text).toContain("+++ b/parser.js");
  expect(found.cards).toMatchObject([{ name: "check" }]);
  expect(rest.filter(({ error }) => error)).toEqual([]);
  expect(await stored()).toEqual(before);
});

test("the board is no part of the bundle that every verb reads, and its libraries are credited", () => {
  const built = (name) => readFileSync(join(PROJECT, "dist", name), "utf8");
  const signs = {
    "board.js": "Content-Security-Policy",
    "board-page.mjs": "Landing queue",
    "board-graph.mjs": "network-simplex",
  };

  for (const [name, sign] of Object.entries(signs)) {
    expect([name, built(name).includes(sign), built("cli.js").includes(sign)]).toEqual([
      name,
      true,
      false,
    ]);
  }
  for (const name of ["@dagrejs/dagre", "@dagrejs/graphlib", "preact"]) {
    expect(built("LICENSES.txt")).toMatch(new RegExp(`^${name} \\d`, "m"));
  }
});
