// One wave, as a script for pi's codemode tool. Edit WAVE, and pass the whole text as the script.
// It lands nothing and retries nothing: it reports each exit code, and you decide what comes next.
const WAVE = {
  workstream: "", // Empty is the only one, or MU_WORKSTREAM.
  tasks: [], // Empty is the best ready tasks.
  limit: 4,
  cli: "", // Empty is any idle worker, or the first CLI that is installed.
  timeout: "30m",
};

const quote = (word) => `'${String(word).replaceAll("'", `'\\''`)}'`;
const flag = (name, value) => (value ? [name, value] : []);

/** Never throws for a verb that fails. The output holds stderr too, so JSON is picked out by line. */
async function mu(...words) {
  const all = [...words, ...flag("-w", WAVE.workstream), "--json"];
  const command = `git mu ${all.map(quote).join(" ")}`;
  const { output, exit_code: exitCode } = await tools.bash({ command });
  const line = output.split("\n").findLast((each) => each.startsWith("{"));
  const json = line ? JSON.parse(line) : { error: "no_answer", message: output.trim() };
  if (!json.error) return { exitCode, json };
  return { exitCode, error: json.message, next: json.nextSteps?.[0]?.command };
}

async function follow({ workstream, task, agent, ok, exitCode, error, nextSteps }) {
  if (!ok) return { task, step: "dispatch", exitCode, error, next: nextSteps[0]?.command };
  const name = `${workstream}/${task}`;
  const { json, ...waited } = await mu("task", "wait", name, "--timeout", WAVE.timeout);
  return { task, agent, step: "wait", ...waited, outcome: json?.closed[0]?.substate };
}

async function wave() {
  const logged = await mu("log", `wave starts: ${JSON.stringify(WAVE)}`, "--kind", "driver");
  if (logged.exitCode !== 0) return { step: "log", ...logged, tasks: [] };

  const choice = [...WAVE.tasks, "-n", WAVE.limit, ...flag("--cli", WAVE.cli)];
  const { json, ...dispatched } = await mu("dispatch", ...choice);
  const tasks = await Promise.all((json?.items ?? []).map(follow));

  const codes = [{ task: "dispatch", ...dispatched }, ...tasks].map(
    ({ task, exitCode }) => `${task} ${exitCode}`,
  );
  await mu("log", `wave ends: ${codes.join(", ")}`, "--kind", "driver");
  return { step: "dispatch", ...dispatched, tasks };
}

text(await wave());
