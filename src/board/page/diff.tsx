import { useMemo } from "preact/hooks";
import { usePanel } from "./live.ts";

/** Git's patch, a file at a time. A line of content always starts with a sign or a space. */
function filesOf(patch: string) {
  return `\n${patch}`
    .split("\ndiff --git ")
    .slice(1)
    .map((text) => {
      const [paths = "", ...rest] = text.split("\n");
      const firstHunk = rest.findIndex((line) => line.startsWith("@@"));
      const lines =
        firstHunk < 0 ? rest.filter((line) => !/^index /.test(line)) : rest.slice(firstHunk);
      const count = (sign: string) => lines.filter((line) => line[0] === sign).length;
      const path =
        /^"?a\/(.*?)"? "?b\/\1"?$/.exec(paths)?.[1] ?? paths.replace(/^a\/(.*) b\//, "$1 → ");
      return { path, lines, added: count("+"), removed: count("-") };
    });
}

export function Diff({ w, name, mark }: { w: string; name: string; mark: string }) {
  const { data, error } = usePanel("diff", { w, task: name }, mark);
  const files = useMemo(
    () =>
      filesOf(data?.text ?? "").map(({ path, lines, added, removed }) => (
        <details key={path} class="file" open>
          <summary>
            <code>{path}</code> <ins>+{added}</ins> <del>−{removed}</del>
          </summary>
          <pre>
            {lines.map((line, i) => (
              <span key={i} data-sign={line[0]}>{`${line}\n`}</span>
            ))}
          </pre>
        </details>
      )),
    [data],
  );
  return (
    <>
      <h3>{data && data.task !== name ? `Diff of ${data.task}` : "Diff"}</h3>
      {error && <p class="error">{error}</p>}
      {files}
      {!!data?.more && (
        <p class="quiet">
          The rest: <code>{`git mu task diff ${w}/${name} --all`}</code>
        </p>
      )}
    </>
  );
}
