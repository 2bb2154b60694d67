import type { Fields } from "../define.ts";

/** Which program an agent is. */
export const cliFields = {
  cli: {
    type: "string",
    placeholder: "key",
    help: "pi (the default), claude, codex, or a key whose command is in MU_<KEY>_COMMAND",
  },
  command: { type: "string", placeholder: "cmd", help: "the shell command that starts it" },
} as const satisfies Fields;
