import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { VERB_NAMES } from "../../src/verbs/catalog.ts";
import { library, openLibrary } from "../support/faces.mjs";
import { PROJECT, test } from "../support/fixtures.ts";

async function open(repo, options = {}) {
  const mu = await openLibrary(repo, options);
  onTestFinished(() => mu.close());
  return mu;
}

const failureOf = (promise) => promise.then(expect.unreachable, (error) => error);

test("every verb is a method, with the command line's results and errors", async ({ repo }) => {
  const mu = await open(repo);
  await mu.task.add({ name: "parser", title: "Parse", files: ["src/**"], effortDays: 0.5 });
  await repo.add("cache", "-b", "parser");

  for (const name of VERB_NAMES) {
    const method = name.split(" ").reduce((object, word) => object[word], mu);
    expect((await failureOf(method({ stray: 1 }))).message, name).toContain("Unknown input stray");
  }
  const shown = await mu.task.show({ name: "parser" });
  expect(shown).toStrictEqual(await repo.mu("task show parser"));
  shown.task.files.push("changed by its receiver");
  expect((await mu.task.show({ name: "parser" })).task.files).toEqual(["src/**"]);

  const error = await failureOf(mu.task.show({ name: "parsr" }));
  expect(error).toBeInstanceOf(library().MuError);
  expect(error.toJSON()).toEqual((await repo.attempt("task show parsr")).error);
  await expect(mu.task.show("parser")).rejects.toThrow("must be an object");
  await expect(mu.state({ watch: true })).rejects.toThrow("keeps running");
});

test("a result that is no success is thrown, unless it is asked for", async ({ repo }) => {
  await repo.add("a");
  const mu = await open(repo);
  const input = { names: ["a"], timeout: "10ms" };

  const error = await failureOf(mu.task.wait(input));

  expect(error).toBeInstanceOf(library().MuError);
  expect(error).toMatchObject({ exitCode: 5, code: "timed_out", result: { timedOut: true } });
  expect(await mu.attempt("task wait", input)).toEqual({ exitCode: 5, result: error.result });
});

test("a watch sees another process's write; a signal or close ends what waits", async ({
  repo,
}) => {
  const mu = await open(repo);
  const states = mu.watch()[Symbol.asyncIterator]();
  expect((await states.next()).value.counts.total).toBe(0);
  await repo.add("a");
  expect((await states.next()).value.ready[0].name).toBe("a");
  for await (const entry of mu.tail({ intent: "task" })) {
    expect(entry.intent).toBe("task.add");
    break;
  }

  const forEver = { names: ["a"], timeout: 0 };
  await expect(mu.task.wait(forEver, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
    name: "TimeoutError",
  });
  const cancelled = mu.task.add({ title: "b" }, { signal: AbortSignal.abort() });
  await expect(cancelled).rejects.toMatchObject({ name: "AbortError" });
  const [waiting, next] = [failureOf(mu.task.wait(forEver)), states.next()];
  await mu.close();

  expect(await waiting).toMatchObject({ code: "closed" });
  expect(await next).toMatchObject({ done: true });
  await expect(mu.state()).rejects.toMatchObject({ code: "closed" });
  expect(await repo.names("task list")).toEqual(["a"]);
});

test("paths are relative to the opened folder, and stdin is left alone", async ({ world }) => {
  world.write({ "later/sub/plan.json": '[{"name": "a"}]' });
  const mu = await open(world.at("later/sub"));
  await expect(mu.state()).rejects.toMatchObject({ code: "not_a_repository" });
  await expect(open(world.at("nowhere"))).rejects.toMatchObject({ code: "no_directory" });
  await world.git("init later");

  await mu.task.import({ file: "plan.json", workstream: "scratch" });

  expect((await mu.task.list({ workstream: "scratch" })).total).toBe(1);
  await expect(mu.task.import({ file: "-", workstream: "scratch" })).rejects.toThrow(/stdin/);
});

test("a program that never closes the library still exits, once its watch is cancelled", async ({
  repo,
}) => {
  const program = `
    import { open } from ${JSON.stringify(join(PROJECT, "dist", "library.cjs"))};
    const mu = await open();
    await mu.task.add({ title: "One" });
    const cancel = new AbortController();
    await mu.watch({}, cancel)[Symbol.asyncIterator]().next();
    cancel.abort();
    console.log((await mu.log({ intent: "task" })).total);`;

  expect(await repo.start("node", ["--input-type=module", "-e", program])).toMatchObject({
    exitCode: 0,
    stdout: "1\n",
    stderr: "",
  });
});
