import type { Context } from "../../flows/context.ts";
import { countTasks } from "../../model/queries.ts";
import { isLive } from "../../model/state.ts";
import { defineVerb } from "../define.ts";
import { isoTime, list, minute, table } from "../views/layout.ts";

async function tornDownList(context: Context) {
  const { listTeardowns } = await import("../../flows/history/teardowns.ts");
  const teardowns = await listTeardowns(context);
  return teardowns.map(({ at, ...rest }) => ({ ...rest, tornDownAt: isoTime(at) }));
}

async function liveList({ store }: Context) {
  const live = (await store.readAll()).filter(({ state }) => isLive(state));
  return live.map(({ workstream, state }) => ({
    name: workstream,
    counts: countTasks(state),
    createdAt: isoTime(state.workstream.life?.since ?? 0),
  }));
}

type Item = Awaited<ReturnType<typeof liveList | typeof tornDownList>>[number];

function row(item: Item): string[] {
  if ("counts" in item) {
    const { open, inProgress, closed } = item.counts;
    return [item.name, `${open} open`, `${inProgress} in progress`, `${closed} closed`];
  }
  const { name, tornDownAt, group, recreated } = item;
  const mark = recreated ? "name in use again" : "";
  return [name, minute(tornDownAt), `undo ${group.slice(0, 8)}`, mark];
}

export default defineVerb({
  summary: "List the workstreams",
  examples: ["workstream list", "workstream list --torn-down"],
  input: {
    tornDown: { type: "flag", help: "the teardowns instead, newest first, with the group to undo" },
  },

  run: async (context, { tornDown }) =>
    list<Item>(await (tornDown ? tornDownList(context) : liveList(context))),

  text: ({ items }) => (items.length === 0 ? "No workstreams." : table(items.map(row))),
});
