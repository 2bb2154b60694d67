import { proveGate } from "../../flows/ship/gate-prove.ts";
import { EXIT } from "../../model/errors.ts";
import { defineVerb } from "../define.ts";
import { indent } from "../views/layout.ts";

export default defineVerb({
  summary: "Show that a gate can fail: run it without a fault, and with one",
  details:
    "Exit 0 only if it passes without the fault, and with it fails printing the expected text; otherwise 8. Your checkout is not touched.",
  examples: [`gate prove test --patch off-by-one.patch --expect "expected 3"`],
  input: {
    name: { type: "string", positional: true, required: true, names: "gate", help: "the gate" },
    patch: {
      type: "string",
      required: true,
      placeholder: "file",
      names: "file",
      help: "the fault, as a diff",
    },
    expect: {
      type: "string",
      required: true,
      placeholder: "text",
      help: "what the gate must print when it catches the fault",
    },
    commit: { type: "string", help: "HEAD unless given" },
  },
  run: proveGate,
  text: ({ gate, proven, reason, output }) => [
    `Gate ${gate} is ${proven ? "proven" : "not proven"}: ${reason}.`,
    !proven && !!output && indent(output),
  ],
  exitCode: ({ proven }) => (proven ? EXIT.ok : EXIT.gate),
});
