import { DEFAULT_BATCH, land } from "../../flows/ship/land.ts";
import type { Reasoned } from "../../flows/ship/land-queue.ts";
import type { Landing } from "../../flows/ship/land-result.ts";
import { step } from "../../model/command.ts";
import { EXIT } from "../../model/errors.ts";
import { oneLine, plural, shortId, someOf } from "../../model/text.ts";
import { defineVerb, type Lines } from "../define.ts";
import { atMost, workstream } from "../fields.ts";
import { host, toHost } from "../hosts/routes.ts";
import { indent, nextLine } from "../views/layout.ts";

const SHOWN = 16;

export default defineVerb({
  summary: "Pick done tasks onto the target, gate that tree, and push it",
  details:
    "A failing batch is bisected: the culprit is sent back with the evidence, and the rest lands. Exit 8 if a gate or a rule sent any back or stopped the batch, 4 if only conflicts did.",
  examples: ["land", "land parser cache --dry-run", "land --branch wave-2"],
  input: {
    tasks: {
      type: "list",
      positional: true,
      names: "task",
      help: "all that can land unless given",
    },
    max: {
      type: "count",
      default: DEFAULT_BATCH,
      help: "the most tasks in the batch; 0 is no limit",
    },
    dryRun: {
      type: "flag",
      help: "show the batch, the holds and the conflicts; run and change nothing",
    },
    branch: {
      type: "string",
      placeholder: "name",
      help: "push the gated batch to this branch, for a pull request",
    },
    host,
    workstream,
  },

  elsewhere: toHost("land"),

  run: (context, input) => land(context, { ...input, max: atMost(input.max) }),

  text(result, { dryRun }) {
    const { workstream, ejected, held, flaky, missingTests, outside, stopped, more } = result;
    const waiting = held.filter(({ name }) => !result.batch.includes(name));
    const tests = missingTests.map(
      ({ name, removedBy }) =>
        `${oneLine(name, 120)} (${removedBy ? `removed by ${removedBy}` : "lost"})`,
    );
    return [
      headline(result, dryRun),
      section(dryRun ? "Would be sent back" : "Sent back", reasons(ejected)),
      stopped ? stopped.message : section("Held", reasons(waiting)),
      section(
        "Flaky, since it passed when run again",
        flaky.map(({ gate, reason, log }) => `${gate} (${reason}): ${log}`),
      ),
      section("Tests that the target had and the batch lacks", tests),
      section(
        "Changed outside their --files",
        outside.map(({ name, paths }) => `${name}: ${someOf(paths)}`),
      ),
      !dryRun &&
        ejected
          .slice(0, 1)
          .map(({ name }) =>
            nextLine(step("read why", "task notes", `${workstream}/${name}`, "-n", "1")),
          ),
      stopped?.cause === "lost_tests" &&
        nextLine(step("find the task that loses them", "land", "-w", workstream, "--max", "1")),
      !dryRun && more && nextLine(step("land the next batch", "land", "-w", workstream)),
    ];
  },

  exitCode({ ejected, stopped }, { dryRun }) {
    if (dryRun) return EXIT.ok;
    if (stopped || ejected.some(({ kind }) => kind !== "conflict")) return EXIT.gate;
    return ejected.length > 0 ? EXIT.conflict : EXIT.ok;
  },
});

function headline(
  { landed, batch, target, commit, branch, gateRuns }: Landing,
  dryRun: boolean,
): Lines {
  if (dryRun)
    return batch.length > 0
      ? `Would gate for ${target}: ${someOf(batch, SHOWN)}.`
      : "Nothing would land.";
  const how = commit ? ` as ${shortId(commit)} (${plural(gateRuns, "gate run")})` : "";
  return [
    landed.length > 0 && `Landed ${someOf(landed, SHOWN)} on ${target}${branch ? "" : how}.`,
    branch &&
      `Pushed ${someOf(batch, SHOWN)} to branch ${branch}${how}. Merge it into ${target}, then run land again.`,
    landed.length === 0 && !branch && "Nothing landed.",
  ];
}

const reasons = (items: Reasoned[]) => items.map(({ name, reason }) => `${name}: ${reason}`);

function section(heading: string, rows: string[]): Lines {
  const cut = rows.length > SHOWN ? ` (${SHOWN} of ${rows.length}; --json has all)` : "";
  return rows.length > 0 && [`${heading}${cut}:`, indent(rows.slice(0, SHOWN))];
}
