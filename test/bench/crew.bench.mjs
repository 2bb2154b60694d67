import { readFileSync, statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { Crew } from "../support/crew.mjs";
import { range } from "../support/world.mjs";
import { median, printTable, ratioCell, timeCommand } from "./timing.mjs";

const ROUNDS = 11;
const IDLE_MS = 20_000;

/** From the moment that `happen` gives, on this machine's clock, until the wait has exited. */
async function lagOf(repo, wait, happen) {
  const ended = repo.start("git-mu", wait.split(" ")).then(({ exitCode, stderr }) => {
    if (exitCode !== 0) throw new Error(`${wait} exited ${exitCode}: ${stderr}`);
    return Date.now();
  });
  await delay(500);
  const at = await happen();
  return (await ended) - at;
}

/** The share of a core that a wait and its children use while nothing happens. Linux only. */
async function idleShare(repo, wait) {
  const { child } = repo.start("git-mu", wait.split(" "));
  const usedMs = () => {
    const ticks = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1].split(" ");
    return 10 * ticks.slice(11, 15).reduce((sum, each) => sum + Number(each), 0);
  };
  await delay(2000);
  const before = usedMs();
  await delay(IDLE_MS);
  const share = (usedMs() - before) / IDLE_MS;
  child.kill();
  return `${(100 * share).toFixed(2)}%`;
}

async function measure(repo, crew) {
  const began = performance.now();
  await Promise.all(range(8).map((i) => crew.spawn(repo, `w${i}`, "--workspace")));
  const spawnMs = performance.now() - began;

  const [closes, answers] = [[], []];
  for (const i of range(ROUNDS)) {
    await repo.add(`t${i}`);
    await repo.mu(`task claim t${i} --for w0`);
    const close = async () => {
      await repo.mu(`task close t${i}`);
      // The task is closed when its ref is renamed into place.
      return Math.floor(statSync(`${repo.path}/.git/refs/mu/ws/app`).ctimeMs);
    };
    closes.push(await lagOf(repo, `task wait t${i}`, close));
    const answer = async () => {
      await crew.ask(repo, "w1", "$ sleep 0.3");
      return Date.parse((await crew.agent(repo, "w1")).since);
    };
    answers.push(await lagOf(repo, `agent wait w1 --after-runs ${i}`, answer));
  }

  await repo.add("long");
  await repo.mu("task claim long --for w2");
  await repo.mu("agent send w2", "$ sleep 600");
  const [taskShare, agentShare] = await Promise.all([
    idleShare(repo, "task wait long"),
    idleShare(repo, "agent wait w2"),
  ]);
  return [
    ["8 scripted agents with workspaces, ready", `${spawnMs.toFixed(0)} ms`, "3000 ms"],
    ["`task wait` ends, after the close", `${median(closes)} ms`, "50 ms"],
    ["`agent wait` ends, after the answer", `${median(answers)} ms`, "50 ms"],
    ["An idle `task wait`, of a core", taskShare, "1%"],
    ["An idle `agent wait`, of a core", agentShare, "1%"],
    ["`state` with 8 agents", ratioCell(await timeCommand(repo, () => "git mu state")), ""],
  ];
}

export default async function (world) {
  const crew = new Crew(world);
  const repo = await world.init();
  await repo.mu("workstream init app");
  try {
    // Fills the code caches.
    await crew.spawn(repo, "first", "--workspace");
    await repo.mu("agent close first");
    printTable(["Crew", "Measured", "Target"], await measure(repo, crew));
  } finally {
    await crew.stop();
  }
}
