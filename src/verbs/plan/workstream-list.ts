import { countTasks } from "../../model/queries.ts";
import { isLive } from "../../model/state.ts";
import { defineVerb } from "../define.ts";
import { isoTime, list, table } from "../views/layout.ts";

export default defineVerb({
  summary: "List the workstreams",
  examples: ["workstream list"],
  input: {},

  async run({ store }) {
    const live = (await store.readAll()).filter(({ state }) => isLive(state));
    return list(
      live.map(({ workstream, state }) => ({
        name: workstream,
        counts: countTasks(state),
        createdAt: isoTime(state.workstream.life?.since ?? 0),
      })),
    );
  },

  text: ({ items }) =>
    items.length === 0
      ? "No workstreams."
      : table(
          items.map(({ name, counts }) => [
            name,
            `${counts.open} open`,
            `${counts.inProgress} in progress`,
            `${counts.closed} closed`,
          ]),
        ),
});
