import { requireWorkspace } from "../../flows/workspace/find.ts";
import { lastSeenTarget } from "../../flows/workspace/task-base.ts";
import { gitLines } from "../../git/run.ts";
import { oneLine, plural, shortId } from "../../model/text.ts";
import { inspect } from "../../workspace/rescue.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { list } from "../views/layout.ts";
import { ownAgent } from "./own-agent.ts";

export default defineVerb({
  summary: "List the commits made in a workspace since its base, oldest first",
  examples: ["workspace commits worker-1"],
  input: { agent: ownAgent, workstream },

  async run(context, input) {
    const workspace = await requireWorkspace(context, input);
    const contents = await inspect(await context.store.database(), workspace);
    const base = workspace.position?.base ?? null;
    const range = [`^${base}`, `^${await lastSeenTarget(context)}`];
    const flags = ["-z", "--reverse", "--no-show-signature", "--format=%H %s"];
    const lines =
      contents && base
        ? await gitLines(context.repo, ["log", ...flags, contents.head, ...range, "--"])
        : [];
    const items = lines.map((line) => ({
      commit: line.slice(0, line.indexOf(" ")),
      subject: line.slice(line.indexOf(" ") + 1),
    }));
    return { ...list(items), base, uncommitted: contents?.edits ?? [] };
  },

  text: ({ items, uncommitted }) => [
    items.length === 0
      ? "No commits."
      : items.map(({ commit, subject }) => `${shortId(commit)} ${oneLine(subject, 100)}`),
    uncommitted.length > 0 && `(and ${plural(uncommitted.length, "uncommitted path")})`,
  ],
});
