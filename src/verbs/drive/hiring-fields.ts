import { cliFields } from "../crew/cli-fields.ts";
import type { Fields } from "../define.ts";

/** What the agents are that `dispatch` and `run` pick or spawn. */
export const hiringFields = {
  cli: {
    type: "list",
    placeholder: "keys",
    help: "pi, claude, codex or another key; new workers take several in turn",
  },
  command: cliFields.command,
} as const satisfies Fields;
