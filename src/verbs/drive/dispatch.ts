import { dispatch } from "../../flows/drive/dispatch.ts";
import { step } from "../../model/command.ts";
import { EXIT } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { atMost, workstream } from "../fields.ts";
import { host, toHost } from "../hosts/routes.ts";
import { indent, list, nextLine } from "../views/layout.ts";
import { hiringFields } from "./hiring-fields.ts";

/** Each is an agent that costs money, so a large plan is not started whole by accident. */
const DEFAULT_WAVE = 8;

export default defineVerb({
  summary: "Give ready tasks to agents: claim, refresh and send each its brief",
  details:
    "It picks an idle agent that has a workspace, or spawns one. A task that fails to start is left as it was, the rest still start, and the exit is that of the first failure. Two tasks whose grounds overlap are never in progress together.",
  examples: [
    "dispatch -n 3 --cli claude",
    "dispatch parser docs=../site",
    "dispatch audit --scout",
  ],
  input: {
    tasks: {
      type: "list",
      positional: true,
      names: "task",
      help: "each TASK or TASK=REPO; the best ready ones unless given",
    },
    limit: {
      type: "count",
      short: "n",
      help: `the most to start; ${DEFAULT_WAVE} unless tasks are named, and 0 is all`,
    },
    scout: { type: "flag", help: "they deliver a report as a note, and land nothing" },
    ...hiringFields,
    host,
    workstream,
  },

  elsewhere: toHost("dispatch"),

  async run(context, input) {
    const limit = atMost(input.limit ?? (input.tasks?.length ? 0 : DEFAULT_WAVE));
    const { items, total } = await dispatch(context, { ...input, limit });
    return list(
      items.map((item) => ({
        ...item,
        error: item.error?.message ?? null,
        exitCode: item.error?.exitCode ?? EXIT.ok,
        nextSteps: item.error?.nextSteps ?? [],
      })),
      total,
    );
  },

  text({ items, count, total }) {
    const here = items.filter(({ ok, repo }) => ok && !repo);
    const names = here.map(({ workstream, task }) => `${workstream}/${task}`);
    return [
      total === 0 && "No task is ready.",
      items.map(({ task, repo, agent, error, nextSteps }) => {
        const name = repo ? `${task} in ${repo}` : task;
        if (!error) return `${name}: ${agent}`;
        return [`${name} failed: ${error}`, !repo && indent(nextSteps.slice(0, 1).map(nextLine))];
      }),
      count < total &&
        `${plural(total - count, "more task")} can start later: -n, the ceiling or a ground is in the way.`,
      names.length > 0 && nextLine(step("wait for one", "task wait", ...names, "--first")),
    ];
  },

  exitCode: ({ items }) => items.find(({ ok }) => !ok)?.exitCode ?? EXIT.ok,
});
