import { readWorkstream } from "../../flows/scope.ts";
import { listTasks } from "../../model/queries.ts";
import { isClosed, STATUS_OF, STATUSES, SUBSTATES, type Task } from "../../model/task.ts";
import { oneLine, printable } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";

type Edge = readonly [blocker: number, blocked: number];

const label = ({ name, title, progress }: Task) => [
  `${name} (${progress.substate})`,
  printable(oneLine(title, 60)),
];

function mermaid(tasks: Task[], edges: Edge[]): string[] {
  const asText = (text: string) =>
    text.replace(/["#&<>`%\\]/g, (char) => `#${char.charCodeAt(0)};`);
  return [
    "flowchart LR",
    ...tasks.map(
      (task, i) =>
        `  t${i}["${label(task).map(asText).join("<br>")}"]${isClosed(task) ? ":::closed" : ""}`,
    ),
    ...edges.map(([from, to]) => `  t${from} --> t${to}`),
    "  classDef closed opacity:0.5",
  ];
}

function dot(tasks: Task[], edges: Edge[]): string[] {
  const asText = (text: string) => text.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
  return [
    "digraph tasks {",
    "  rankdir=LR; node [shape=box];",
    ...tasks.map(
      (task) =>
        `  "${task.name}" [label="${label(task).map(asText).join("\\n")}"${isClosed(task) ? ", style=dashed" : ""}];`,
    ),
    ...edges.map(([from, to]) => `  "${tasks[from]?.name}" -> "${tasks[to]?.name}";`),
    "}",
  ];
}

export default defineVerb({
  summary: "Print the task graph for Mermaid or Graphviz",
  details: "An arrow runs from a blocker to the task that waits on it.",
  examples: ["task graph", "task graph --format dot --status OPEN,IN_PROGRESS"],
  input: {
    format: {
      type: "string",
      choices: ["mermaid", "dot"],
      default: "mermaid",
      help: "the language",
    },
    status: { type: "list", choices: STATUSES, help: "only these statuses" },
    workstream,
  },

  async run(context, { format, status, workstream }) {
    const { state } = await readWorkstream(context, workstream);
    const substates = SUBSTATES.filter((each) => !status || status.includes(STATUS_OF[each]));
    const { tasks } = listTasks(state, { substates });
    const places = new Map(tasks.map(({ id }, i) => [id, i]));
    const edges = tasks.flatMap(({ blockedBy }, to) =>
      blockedBy.flatMap((id) => places.get(id) ?? []).map((from): Edge => [from, to]),
    );
    return { format, graph: { mermaid, dot }[format](tasks, edges).join("\n") };
  },

  text: ({ graph }) => graph,
});
