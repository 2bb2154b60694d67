import type { Tool } from "@modelcontextprotocol/server";
import { loadVerb } from "../verbs/catalog.ts";
import type { Field, Fields } from "../verbs/define.ts";

interface Offer {
  /** It changes nothing, so a client may run it without asking. */
  reads?: true;
  /** Fields that are left to the command line. */
  omit?: string[];
  /** For a tool that does less than its verb. */
  summary?: string;
}

/**
 * The verbs that are tools. Each definition costs tokens in every request, so they are few. A user
 * who allows a tool has not allowed a shell, so no field that names a command to run is offered.
 */
const OFFERS: Record<string, Offer> = {
  state: { reads: true, omit: ["watch"] },
  "workstream init": {},
  "task add": { omit: ["labels", "umbrella"] },
  "task list": { reads: true, omit: ["substate", "label"] },
  "task next": { reads: true },
  "task show": { reads: true },
  "task notes": { reads: true },
  "task note": { omit: ["author"] },
  "task update": { omit: ["labels", "rename"] },
  "task block": {},
  "task claim": { omit: ["evidence", "force", "offline"] },
  "task close": { omit: ["ifReady", "force"] },
  "task release": { omit: ["force"] },
  // It reopens the task of an agent that has died.
  "task wait": {},
  land: { omit: ["host"] },
  dispatch: { omit: ["cli", "command"] },
  delegate: { omit: ["cli", "command", "name", "keep"] },
  log: {
    reads: true,
    summary: "Read a workstream's log, oldest first",
    omit: ["text", "tail", "kind", "group"],
  },
};

export interface VerbTool {
  verb: string;
  fields: Fields;
  definition: Tool;
}

export async function loadTools(): Promise<Map<string, VerbTool>> {
  const tools = new Map<string, VerbTool>();
  for (const [name, { reads, omit = [], summary }] of Object.entries(OFFERS)) {
    const verb = await loadVerb(name);
    if (!verb) throw new Error(`There is no verb ${name} to offer as a tool.`);
    const offered = Object.entries(verb.input).filter(([key]) => !omit.includes(key));
    const required = offered.filter(([, field]) => field.required).map(([key]) => key);
    const definition: Tool = {
      name: name.replace(" ", "_"),
      description: summary ?? verb.summary,
      inputSchema: {
        type: "object",
        properties: Object.fromEntries(offered.map(([key, field]) => [key, schemaOf(field)])),
        ...(required.length > 0 && { required }),
      },
      ...(reads && { annotations: { readOnlyHint: true } }),
    };
    tools.set(definition.name, { verb: name, fields: Object.fromEntries(offered), definition });
  }
  return tools;
}

const JSON_TYPES = {
  string: "string",
  prose: "string",
  flag: "boolean",
  count: "integer",
  number: "number",
  duration: "number",
  list: "array",
} as const;

function schemaOf(field: Field) {
  const choices = field.choices && { enum: [...field.choices] };
  // The server's instructions explain these two once, for all of the tools.
  const isCommon =
    field.names === "workstream" || (field.names === "task" && field.required && field.positional);
  return {
    type: JSON_TYPES[field.type],
    ...(field.type === "list" ? { items: { type: "string", ...choices } } : choices),
    ...(!isCommon && {
      description: field.type === "duration" ? `seconds: ${field.help}` : field.help,
    }),
    ...(field.default !== undefined && { default: field.default }),
  };
}
