import { plural, shortId } from "../../model/text.ts";
import type { Panels } from "../panels.ts";
import { Diff } from "./diff.tsx";
import { usePanel } from "./live.ts";
import { Ago, Badge, number, TaskRow, useStage } from "./parts.tsx";
import { linkTo } from "./place.ts";

type Task = Panels["task"];

interface DetailProps {
  w: string;
  name: string;
  mark: unknown;
  /** Why it cannot land yet. */
  hold: string | null | undefined;
}

export function Detail({ w, name, mark, hold }: DetailProps) {
  const { data, error } = usePanel("task", { w, task: name }, mark);
  return (
    <aside class="detail" aria-label="Task">
      <header>
        <code>{name}</code>
        <a class="button" href={linkTo({ around: name })} data-key="f">
          Show around <kbd>f</kbd>
        </a>
        <a class="button" href={linkTo({ task: "" })} data-key="Escape">
          Close <kbd>esc</kbd>
        </a>
      </header>
      {error && <p class="error">{error}</p>}
      {data && <Body task={data} hold={hold} />}
    </aside>
  );
}

function Body({ task, hold }: { task: Task; hold: DetailProps["hold"] }) {
  const { workstream, name, notes, noteCount } = task;
  const facts = {
    Owner: task.owner,
    Worth: `impact ${task.impact}, effort ${plural(task.effortDays, "day")}`,
    Reviews: task.reviews,
    Labels: task.labels.join(", "),
    Files: task.files.join(", "),
    "Landed as": task.landed && shortId(task.landed),
    Updated: <Ago at={task.updatedAt} />,
  };
  const isCut = notes.length < noteCount || notes.some(({ content }) => content.more > 0);
  return (
    <>
      <h2 dir="auto">{task.title}</h2>
      <p class="standing">
        <Badge stage={useStage(task)} /> {hold}
      </p>
      <dl>
        {Object.entries(facts).flatMap(([label, value]) =>
          value ? [<dt key={label}>{label}</dt>, <dd key={`${label}:`}>{value}</dd>] : [],
        )}
      </dl>
      <Related heading="Blocked by" {...task.blockers} />
      <Related heading="Blocks" {...task.dependents} />
      {noteCount > 0 && <h3>Notes</h3>}
      {notes.map(({ author, kind, createdAt, content }, i) => (
        <article key={i} class="note">
          <small>
            <bdi class="who">{author}</bdi> {kind} <Ago at={createdAt} />
          </small>
          <p dir="auto">{content.text + (content.more > 0 ? "…" : "")}</p>
        </article>
      ))}
      {isCut && (
        <p class="quiet">
          All, in full: <code>{`git mu task notes ${workstream}/${name} -n 0`}</code>
        </p>
      )}
      {task.head && <Diff w={workstream} name={name} mark={task.head} />}
    </>
  );
}

function Related({ heading, cards, total }: { heading: string } & Task["blockers"]) {
  return (
    <>
      {total > 0 && <h3>{heading}</h3>}
      {cards.map((card) => (
        <TaskRow key={card.name} card={card} />
      ))}
      {total > cards.length && <p class="quiet">And {number(total - cards.length)} more.</p>}
    </>
  );
}
