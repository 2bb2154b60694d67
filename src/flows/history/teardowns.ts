import { gitLines } from "../../git/run.ts";
import type { Life } from "../../model/state.ts";
import { FILES } from "../../store/format.ts";
import type { Store } from "../../store/store.ts";
import type { Version } from "../../store/version.ts";
import type { Context } from "../context.ts";

/** The teardowns that stand, newest first. One that was undone does not. */
export async function listTeardowns({ store }: Context) {
  const found = [];
  for (const version of await store.readAll()) found.push(...(await teardownsOf(store, version)));
  return found.sort((a, b) => b.at - a.at);
}

async function teardownsOf(store: Store, { workstream, tip, state }: Version) {
  const now = state.workstream.life;
  if (!tip || !now || (now.status === "live" && now.generation === 1)) return [];
  const records = await (await store.database()).records(workstream);
  const walk = ["rev-list", "--first-parent", tip, "--", FILES.workstream];
  const lastLives = new Map<number, Life>();
  for (const commit of await gitLines(store.repo, walk)) {
    const entry = (await records.root(commit)).get(FILES.workstream);
    const { life } = await records.read("workstream", entry);
    if (life && !lastLives.has(life.generation)) lastLives.set(life.generation, life);
  }
  return [...lastLives.values()]
    .filter(({ status, generation }) => status === "torn-down" && generation <= now.generation)
    .map(({ group, since, generation }) => ({
      name: workstream,
      group,
      at: since,
      recreated: generation < now.generation,
    }));
}
