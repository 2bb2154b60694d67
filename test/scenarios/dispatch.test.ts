import { expect } from "vitest";
import { scripted, test } from "../support/crew-fixtures.ts";
import { addTasks, asAgent, COMMIT, STOP_IN_REBASE, worker } from "../support/driving.ts";
import { gateTarget, lastNote, namesIn, trailersOn } from "../support/shipping.ts";

test("a wave spans repositories, and a task that cannot start does not stop the rest", async ({
  world,
  repo,
  crew,
}) => {
  const site = await world.init("site");
  await site.mu("workstream init web");
  await site.add("page");
  await addTasks(repo, [
    { name: "parser", files: ["src"] },
    { name: "lexer", files: ["src/lexer.js"] },
  ]);

  for (const pair of ["page=", "=../site", "page=../nowhere"])
    expect((await repo.attempt("dispatch --cli scripted parser", pair)).exitCode).toBe(2);
  expect((await repo.task("parser")).owner).toBe(null);

  const wave = await repo.attempt("dispatch --cli scripted parser lexer nothing page=../site");

  expect(wave.exitCode).toBe(4);
  expect(wave.json.items).toMatchObject([
    { task: "parser", agent: "worker-1", ok: true, error: null },
    { task: "lexer", agent: null, ok: false, error: expect.stringContaining("overlaps") },
    { task: "nothing", ok: false },
    { task: "page", agent: "worker-1", ok: true },
  ]);
  expect(crew.prompts("worker-1")).toEqual([(await repo.mu("task brief parser")).brief]);
  expect(crew.prompts("worker-1", "web")[0]).toContain("task close web/page");

  await site.add("footer");
  await site.mu("workstream ceiling 1");
  const [over] = (await site.attempt("dispatch --cli scripted footer")).json.items;
  expect(over.error).toContain("a ceiling of 1");
});

test("a failed spawn is rolled back, and a scout reports and lands nothing", async ({
  world,
  repo,
  crew: _crew,
}) => {
  await repo.add("audit");
  const failed = await repo.attempt("dispatch --scout --command false");
  expect(failed.json.items).toMatchObject([{ task: "audit", ok: false }]);
  expect(await repo.task("audit")).toMatchObject({ substate: "todo", labels: [] });
  expect(await repo.names("agent list")).toEqual([]);

  const scout = worker(world, {}, `${COMMIT} && ! git mu task close audit`);
  await repo.mu("dispatch --scout --command", scripted(asAgent(scout)));
  await repo.mu("task wait audit --timeout 60");

  expect(await repo.task("audit")).toMatchObject({ substate: "done", commits: [] });
  expect(await lastNote(repo, "audit")).toBe("done");
});

test("run reuses its agents, replaces one that dies, and names one that stops to ask", async ({
  world,
  repo,
  crew,
}) => {
  await gateTarget(repo);
  await addTasks(repo, [
    { name: "first" },
    { name: "fatal", blockedBy: ["first"] },
    { name: "unclear", blockedBy: ["fatal"] },
  ]);
  const script = worker(world, {
    "fatal:1": `${STOP_IN_REBASE}; kill -9 $(tmux -L ${crew.socket} display -p -t "$TMUX_PANE" '#{pane_pid}'); exit 1`,
    "unclear:1": "echo 'Which format?'; exit 1",
  });

  const { exitCode, json } = await repo.attempt(
    "run --workers 1 --stuck-after 1 --command",
    scripted(asAgent(script)),
  );

  expect(exitCode).toBe(7);
  expect(await trailersOn(repo)).toEqual(["first", "fatal"]);
  expect(namesIn(json.sentBack)).toEqual(["fatal"]);
  expect(json.needs).toMatchObject([
    { kind: "stalled", task: "unclear", message: expect.stringContaining("Which format?") },
  ]);
  expect(await repo.names("agent list")).toEqual(["worker-1"]);
  expect(crew.prompts("worker-1").filter((prompt) => prompt === "/clear")).toHaveLength(2);
});
