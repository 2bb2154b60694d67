// A terminal agent with no model. It takes pasted prompts and reports through `agent signal`.
//
// With an argument, it runs that shell command for each prompt, with the prompt on stdin. Without
// one, it runs each line of the prompt that starts with "$ ". What they print is its answer, and
// a failure is an API error. Escape ends a run. With SCRIPTED_LOG set, it logs its prompts there.
import { spawn, spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";

const [PASTE, END] = ["\x1b[200~", "\x1b[201~"];
const { SCRIPTED_LOG, MU_WORKSTREAM, MU_AGENT_NAME } = process.env;
let [unread, typed, running] = ["", "", undefined];

const signal = (args, input) => spawnSync("git-mu", ["agent", "signal", ...args], { input });

function submit(prompt) {
  if (SCRIPTED_LOG) {
    const log = join(SCRIPTED_LOG, `${MU_WORKSTREAM}.${MU_AGENT_NAME}`);
    appendFileSync(log, `${JSON.stringify(prompt)}\n`);
  }
  if (prompt === "/clear") return signal(["ready"]);
  signal(["busy"]);
  if (running) return;
  const commands = prompt.split("\n").filter((line) => line.startsWith("$ "));
  const script = process.argv[2] ?? commands.map((line) => line.slice(2)).join("\n");
  let output = "";
  running = spawn("sh", ["-c", script], { detached: true });
  running.stdin.on("error", () => {}).end(prompt);
  for (const stream of [running.stdout, running.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  running.on("close", (code) => {
    running = undefined;
    console.log(output);
    signal(
      ["needs_input", code ? "--error" : "--text", "-"],
      output.trim() || (code ? "failed" : ""),
    );
  });
}

function stop() {
  try {
    if (running) process.kill(-running.pid, "SIGKILL");
  } catch {}
}

process.on("SIGHUP", () => {
  stop();
  process.exit(1);
});
process.stdin.setRawMode(true).setEncoding("utf8");
process.stdout.write("\x1b[?2004h");
signal(["ready"]);
console.log("scripted agent");
process.stdin.on("data", (text) => {
  for (unread += text; unread; ) {
    if (unread.startsWith(PASTE)) {
      const end = unread.indexOf(END);
      if (end < 0) return;
      typed += unread.slice(PASTE.length, end);
      unread = unread.slice(end + END.length);
      continue;
    }
    const key = unread[0];
    unread = unread.slice(1);
    if (key === "\x1b") stop();
    else if (key === "\x15") typed = "";
    else if (key !== "\r") typed += key;
    else {
      submit(typed);
      typed = "";
    }
  }
});
