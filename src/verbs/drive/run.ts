import { type RunOutcome, run } from "../../flows/drive/run.ts";
import { EXIT } from "../../model/errors.ts";
import { plural, someOf } from "../../model/text.ts";
import { defineVerb, type Lines } from "../define.ts";
import { workstream } from "../fields.ts";
import { indent, nextLine } from "../views/layout.ts";
import { hiringFields } from "./hiring-fields.ts";

const SHOWN = 12;
const SIGNALS = ["SIGINT", "SIGTERM"] as const;

const ENDINGS: Record<RunOutcome, number> = {
  drained: EXIT.ok,
  needs_person: EXIT.needsInput,
  timeout: EXIT.timeout,
  stopped: 130,
};

export default defineVerb({
  summary: "Dispatch, wait and land until the graph is drained",
  details:
    "It keeps a pool of workers full, lands batches while they work, and returns failed work with its evidence. Exit 7, saying what is needed, once only a person can help. Stop it or kill it at any time, and run it again. Runs in several clones share one graph.",
  examples: [
    "run --workers 4 --cli claude",
    "run --cli pi,claude,codex",
    `run --exec "./worker.sh"`,
  ],
  input: {
    workers: {
      type: "count",
      help: "this clone's pool; the workstream's ceiling, or one a core, unless given",
    },
    ...hiringFields,
    exec: {
      type: "string",
      placeholder: "cmd",
      help: "in place of agents, run this in each task's workspace with the brief on stdin; exit 0 closes the task",
    },
    execTimeout: {
      type: "duration",
      default: 0,
      help: "the longest that it may take; 0 is no limit",
    },
    attempts: { type: "count", default: 3, help: "park a task that has come back this often" },
    stuckAfter: {
      type: "duration",
      default: 120,
      help: "how long an agent may wait for input before a person is needed",
    },
    timeout: { type: "duration", default: 0, help: "stop after this long; 0 is never" },
    workstream,
  },

  async run(context, input) {
    const stop = new AbortController();
    const onSignal = () => stop.abort();
    // A program that calls the library has its own use for signals. A second one ends us at once.
    const signals = context.feedback.hasStdin ? SIGNALS : [];
    for (const signal of signals) process.once(signal, onSignal);
    try {
      return await run(context, {
        ...input,
        stop: stop.signal,
        timeoutMs: input.timeout * 1000,
        stuckAfterMs: input.stuckAfter * 1000,
        execTimeoutMs: input.execTimeout * 1000,
      });
    } finally {
      for (const signal of signals) process.off(signal, onSignal);
    }
  },

  text({ workstream, outcome, landed, closed, sentBack, counts, needs }) {
    const aside = counts.open > 0 ? `, but for ${plural(counts.open, "task")} set aside` : "";
    const left = `${plural(counts.open + counts.inProgress + counts.landable, "task")} left`;
    const headline = {
      drained: `${workstream} is drained${aside}.`,
      needs_person: `A person is needed, with ${left}:`,
      timeout: `Timed out, with ${left}.`,
      stopped: `Stopped, with ${left}.`,
    };
    return [
      few(sentBack.map(({ name, reason }) => `Sent back ${name}. ${reason}`)),
      landed.length > 0 && `Landed ${someOf(landed, SHOWN)}.`,
      closed.length > 0 && `Closed with nothing to land: ${someOf(closed, SHOWN)}.`,
      headline[outcome],
      indent(
        few(needs.map(({ message, nextSteps }) => [message, indent(nextSteps.map(nextLine))])),
      ),
    ];
  },

  exitCode: ({ outcome }) => ENDINGS[outcome],
});

const few = (rows: Lines[]): Lines => [
  rows.slice(0, SHOWN),
  rows.length > SHOWN && `(${SHOWN} of ${rows.length}; --json has all)`,
];
