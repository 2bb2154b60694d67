import { shellStep } from "../../model/command.ts";
import { defineVerb } from "../define.ts";
import { indent, nextLine } from "../views/layout.ts";

export default defineVerb({
  summary: "Watch scripted workers drain a sample plan, and the gate catch a bad commit",
  details:
    "It runs the real verbs, needs no model and no tmux, and leaves the repository to explore.",
  examples: ["demo", "demo ./sample"],
  input: {
    dir: {
      type: "string",
      positional: true,
      names: "file",
      help: "an empty folder; a temporary one unless given",
    },
  },

  run: async (context, { dir }) =>
    (await import("../../flows/demo/story.ts")).playDemo(context, dir),

  text: ({ path, clone, scenes }) => [
    scenes.map(({ heading, steps }, i) => [
      `${i + 1}. ${heading}`,
      "",
      // The hints are for someone who is typing the commands.
      indent(
        steps.map(({ command, output }) => [
          `$ ${command}`,
          indent(output.split("\n").filter((line) => line && !line.startsWith("Next:"))),
        ]),
      ),
      "",
    ]),
    `The sample is in ${path}, and the second clone in ${clone}.`,
    nextLine(shellStep("look around", "git", "-C", path, "mu", "state")),
  ],
});
