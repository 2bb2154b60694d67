import { examine } from "../../flows/doctor/index.ts";
import { EXIT } from "../../model/errors.ts";
import { oneLine } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { list, table } from "../views/layout.ts";

export default defineVerb({
  summary: "Check the tools, hooks, sync and disk, and say how to mend what is wrong",
  details:
    "It changes nothing and uses no network. Only drift, found by --deep, is a failure: exit 5.",
  examples: ["doctor", "doctor --deep"],
  input: {
    deep: {
      type: "flag",
      help: "also replay each log, and compare it with the stored state and the index",
    },
  },

  async run(context, input) {
    const findings = await examine(context, input);
    // A history that could not be checked must not pass for a sound one.
    const drift = findings.some(({ check, level }) => check === "history" && level !== "ok");
    return { ...list(findings), drift };
  },

  text: ({ items }) =>
    table(
      items.flatMap(({ check, level, message, nextSteps }) => [
        [level, check, oneLine(message)],
        ...nextSteps.map(({ command }) => ["", "", `Fix: ${command}`]),
      ]),
    ),

  exitCode: ({ drift }) => (drift ? EXIT.timeout : EXIT.ok),
});
