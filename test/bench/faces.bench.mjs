import { connectMcp, openLibrary } from "../support/faces.mjs";
import { randomGraph, repositoryWith } from "./plans.mjs";
import { median, printColumns } from "./timing.mjs";

const SIZES = [100, 10_000, 100_000];
/** In ms, for a read and for a write. */
const targetsAt = (size) => (size > 10_000 ? [3, 12] : [1, 8]);

/** Each gives `call(verb, input)`, which throws on any failure, and `close()`. */
const FACES = {
  async library(repo) {
    const mu = await openLibrary(repo);
    const call = (verb, input) => verb.split(" ").reduce((object, word) => object[word], mu)(input);
    return { call, close: mu.close };
  },
  async MCP(repo) {
    const client = await connectMcp(repo);
    const call = async (verb, input) => {
      const { text, isError } = await client.tool(verb.replace(" ", "_"), input);
      if (isError) throw new Error(text);
    };
    return { call, close: () => client.close() };
  },
};

/** Writes go first, so reads meet a used index. */
const calls = (some, fresh, [read, write]) => [
  ["add", write, "task add", (i) => ({ name: fresh(i), title: "One more task" })],
  ["note", write, "task note", (i) => ({ name: some(i), text: "What was learned today" })],
  ["block", write, "task block", (i) => ({ name: some(i), by: [fresh(i)] })],
  ["claim", write, "task claim", (i) => ({ name: fresh(i), for: `w${i}` })],
  ["close", write, "task close", (i) => ({ name: fresh(i) })],
  ["next", read, "task next", () => ({})],
  ["show", read, "task show", (i) => ({ name: some(i) })],
  ["notes", read, "task notes", (i) => ({ name: some(i) })],
  ["state", read, "state", () => ({})],
  ["list", read, "task list", () => ({})],
  ["log", read, "log", () => ({})],
];

/**
 * Times each call, from request to answer, on any repository with one workstream that has open
 * tasks. It adds tasks there. Gives `{library, MCP}`, each a map of cells by verb.
 */
export async function timeFaces(repo, { runs = 101, warmUps = 20, focus } = {}) {
  const names = await repo.names("task list --status OPEN -n 0");
  const some = (i) => focus ?? names[(i * 7919) % names.length];
  const results = {};
  for (const [face, open] of Object.entries(FACES)) {
    const { call, close } = await open(repo);
    const prefix = `new-${Date.now().toString(36)}`;
    results[face] = new Map();
    try {
      for (const [name, target, verb, input] of calls(
        some,
        (i) => `${prefix}-${i}`,
        targetsAt(names.length),
      )) {
        const times = [];
        for (let i = 0; i < warmUps + runs; i++) {
          const started = performance.now();
          await call(verb, input(i));
          times.push(performance.now() - started);
        }
        const ms = median(times.slice(warmUps));
        results[face].set(name, `${ms.toFixed(2)} ms${ms > target ? " over" : ""}`);
      }
    } finally {
      await close();
    }
  }
  return results;
}

export default async function faces(world) {
  const columns = {};
  for (const size of SIZES) {
    const results = await timeFaces(await repositoryWith(world, `plan-${size}`, randomGraph(size)));
    for (const [face, times] of Object.entries(results)) {
      columns[`${face}, ${size.toLocaleString("en")} tasks`] = times;
    }
  }
  printColumns(columns);
}
