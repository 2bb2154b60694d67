export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** What the set-up wrote or deleted would otherwise be flushed by the timed syncs. */
const SETTLE = "sync; sleep 0.2";

/**
 * Times a shell command as a whole process, each run straight after one of `node -e 0`, and gives
 * both medians. `command` and the untimed `before` take the run's number. Bash holds the clock,
 * since starting a process from Node adds a millisecond to each side and flatters the ratio.
 */
export async function timeCommand(
  repo,
  command,
  { runs = 21, warmUps = 2, before = () => ":" } = {},
) {
  const rounds = Array.from({ length: warmUps + runs }, (_, i) =>
    [
      `{ ${before(i)}; } >/dev/null || exit`,
      "a=$EPOCHREALTIME; node -e 0; b=$EPOCHREALTIME",
      `${command(i)} >/dev/null </dev/null || exit`,
      "echo $a $b $EPOCHREALTIME",
    ].join("\n"),
  );
  const { exitCode, stdout, stderr } = await repo.start("bash", [
    "-c",
    [SETTLE, ...rounds].join("\n"),
  ]);
  if (exitCode !== 0) throw new Error(`${command(0)} exited ${exitCode}: ${stderr}`);
  const clocks = stdout
    .trim()
    .split("\n")
    .slice(warmUps)
    .map((line) => line.split(" ").map(Number));
  const floor = median(clocks.map(([a, b]) => b - a)) * 1000;
  const ms = median(clocks.map(([, b, c]) => c - b)) * 1000;
  return { ms, floor, ratio: ms / floor };
}

/** `34 ms (1.47)`, marked if the ratio is over its target. */
export function ratioCell({ ms, ratio }, target = Number.POSITIVE_INFINITY) {
  return `${ms.toFixed(0)} ms (${ratio.toFixed(2)})${ratio > target ? " over" : ""}`;
}

export function printTable(headings, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log([line(headings), line(headings.map(() => "---")), ...rows.map(line), ""].join("\n"));
}

/** A table from columns, each a map of cells by the name of their row. */
export function printColumns(columns) {
  const rows = [...Object.values(columns)[0].keys()];
  printTable(
    ["", ...Object.keys(columns)],
    rows.map((row) => [row, ...Object.values(columns).map((column) => column.get(row))]),
  );
}
