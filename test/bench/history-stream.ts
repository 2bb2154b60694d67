// Prints a `git fast-import` stream: a crew's history of as many ops as the first argument says.
import { createHash } from "node:crypto";
import { identLine } from "../../src/git/commit-writer.ts";
import { applyChange } from "../../src/model/change.ts";
import { Draft } from "../../src/model/draft.ts";
import { claim, close } from "../../src/model/lifecycle.ts";
import { Plan } from "../../src/model/plan.ts";
import { EMPTY_STATE } from "../../src/model/state.ts";
import { workstreamRef } from "../../src/store/format.ts";
import { filesAfter } from "../../src/store/write-delta.ts";

const [ops, workstream] = [Number(process.argv[2]), process.argv[3]];
const hash = (text) => createHash("sha1").update(text).digest("hex");
const clone = hash("clone").slice(0, 16);
const agentFor = (i) => `worker-${i % 8}`;

/** A task's life, an op a step. */
const STEPS = {
  "task.add"(plan, name, i) {
    const title = `Make part ${i} of the system do what its callers expect`;
    const blockedBy = i % 3 > 0 ? [plan.require(`t${i - 1}`).id] : [];
    plan.add({ name, title, impact: 1 + (i % 100), blockedBy });
    return `add ${name}: ${title}`;
  },
  "task.claim"(plan, name, i) {
    claim(plan, plan.require(name), { name: agentFor(i), clone });
    return `claim ${name} for ${agentFor(i)}`;
  },
  "task.note"(plan, name, i) {
    const content = `Part ${i} failed on ${hash(name)}, as its input was read twice. A test covers it.`;
    plan.note(plan.require(name), { content });
    return `note on ${name}: ${content}`;
  },
  "task.close"(plan, name) {
    close(plan, plan.require(name), { outcome: "done", work: null });
    return `close ${name} as done`;
  },
};

/** Past this the ops are lines in the log, which are far quicker to build. */
const MAX_TASKS = 25_000;

function appendLine(plan, _name, i) {
  plan.line = { kind: "driver", text: `Wave ${i} is out` };
  return `driver: ${plan.line.text}`;
}

/** The tip's files, in the shape of an object reader whose ids are the things themselves. */
const root = new Map();
const objects = { root: () => root, tree: (folder) => folder ?? new Map(), read: (bytes) => bytes };

function store(path, content) {
  const names = path.split("/");
  let folder = root;
  for (const name of names.slice(0, -1)) {
    if (!folder.has(name)) folder.set(name, { oid: new Map() });
    folder = folder.get(name).oid;
  }
  if (content) folder.set(names.at(-1), { oid: Buffer.from(content) });
  else folder.delete(names.at(-1));
}

async function main() {
  const state = new Draft(EMPTY_STATE);
  const steps = Object.entries(STEPS);
  const begin = ["workstream.init", (plan) => plan.begin() && `init workstream ${workstream}`];
  const start = Date.now() - ops * 1000;
  let parts = [];
  const data = (bytes) => parts.push(`data ${bytes.length}\n`, bytes.toString("latin1"), "\n");

  for (let count = 1; count <= ops; count++) {
    const i = Math.floor((count - 2) / steps.length);
    const step = i < MAX_TASKS ? steps[(count - 2) % steps.length] : ["log.append", appendLine];
    const [intent, apply] = count === 1 ? begin : step;
    const ids = hash(`${workstream} ${count}`);
    const [id, group, at] = [ids.slice(0, 16), ids.slice(16, 32), start + count * 1000];
    const plan = new Plan(workstream, state, { id, group, clone, actor: agentFor(i + 8), at });
    const summary = apply(plan, `t${i}`, i);
    const op = {
      ...plan.op,
      intent,
      generation: 1,
      count,
      summary,
      ...plan.line,
      changes: plan.changes,
    };
    const files = await filesAfter(objects, count > 1 ? "tip" : null, op, plan.state.delta());
    for (const change of plan.changes) applyChange(state, change, at);

    const committer = identLine({ name: op.actor, email: "user@example.com", at });
    parts.push(`commit ${workstreamRef(workstream)}\ncommitter ${committer}\n`);
    data(Buffer.from(`${summary}\n`));
    for (const [path, content] of files) {
      parts.push(content ? `M 100644 inline ${path}\n` : `D ${path}\n`);
      if (content) data(Buffer.from(content));
      store(path, content);
    }
    if (count % 200 > 0 && count < ops) continue;
    const chunk = Buffer.from(parts.join(""), "latin1");
    await new Promise((resolve) => process.stdout.write(chunk, resolve));
    parts = [];
  }
}

main();
