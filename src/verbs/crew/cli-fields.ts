import type { Fields } from "../define.ts";

/** Which program an agent is. */
export const cliFields = {
  cli: {
    type: "string",
    placeholder: "key",
    help: "pi, claude, codex (the first installed, unless given), or a key for MU_<KEY>_COMMAND",
  },
  command: { type: "string", placeholder: "cmd", help: "the shell command that starts it" },
} as const satisfies Fields;
