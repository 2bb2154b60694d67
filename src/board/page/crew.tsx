import { plural } from "../../model/text.ts";
import type { Panels } from "../panels.ts";
import { useNow, usePanel } from "./live.ts";
import { age, Badge, Section } from "./parts.tsx";
import { linkTo } from "./place.ts";

/** A pane sends no word when it prints. */
const POLL_MS = 1500;
const LINES_SHOWN = 3;
const TASKS_SHOWN = 3;

const LOOKS = {
  busy: ["running", "busy"],
  needs_input: ["ready", "waiting"],
  needs_permission: ["held", "needs permission"],
  unknown: ["blocked", "unknown"],
  dead: ["failed", "dead"],
} as const;

export function Crew({ w, mark }: { w: string; mark: unknown }) {
  const crew = usePanel("crew", { w }, `${mark} ${useNow(POLL_MS)}`);
  const count = crew.data?.agents.length;
  return (
    <Section title="Crew" aside={!!count && plural(count, "agent")} from={crew}>
      {({ agents, others }) => (
        <>
          {agents.map((agent) => (
            <Agent key={agent.name} agent={agent} />
          ))}
          {others.map(({ name, tasks }) => (
            <div key={name} class="member line" title="It has no pane in this clone">
              <bdi class="who">{name || "No owner"}</bdi>
              <Tasks names={tasks} />
            </div>
          ))}
          {agents.length + others.length === 0 && <p class="quiet">Nobody is at work.</p>}
        </>
      )}
    </Section>
  );
}

function Agent({ agent }: { agent: Panels["crew"]["agents"][number] }) {
  const [stage, word] = LOOKS[agent.state];
  // Blank lines and the borders of a terminal's boxes say nothing.
  const worded = agent.output.filter((line) => /[\p{L}\p{N}]/u.test(line));
  return (
    <article class="member" aria-label={agent.name}>
      <div class="line">
        <span class="who" title={agent.cli}>
          {agent.name}
        </span>
        <Tasks names={agent.tasks} />
        <Badge stage={stage}>
          {word} {agent.state !== "dead" && <small>{age(agent.since)}</small>}
        </Badge>
      </div>
      {worded.length > 0 && (
        <details class="output">
          <summary title="Show more or less">
            <samp>{worded.slice(-LINES_SHOWN).join("\n")}</samp>
            <samp>{agent.output.join("\n")}</samp>
          </summary>
        </details>
      )}
    </article>
  );
}

function Tasks({ names }: { names: string[] }) {
  return (
    <span class="tasks">
      {names.slice(0, TASKS_SHOWN).map((task) => (
        <a key={task} href={linkTo({ task })}>
          <code>{task}</code>
        </a>
      ))}
      {names.length > TASKS_SHOWN && <small>+{names.length - TASKS_SHOWN}</small>}
    </span>
  );
}
