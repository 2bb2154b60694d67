import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import { messageOf } from "../model/errors.ts";
import type { TestCounts } from "../model/gate.ts";
import { listDirectory } from "../system/files.ts";

export interface TestReport {
  counts: TestCounts;
  /** The tests that ran, as `suite > test`. A skipped test is as good as lost, and is not here. */
  names: string[];
}

type Element = Record<string, unknown>;

const MAX_BYTES = 256 * 1024 * 1024;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  parseTagValue: false,
  htmlEntities: true,
  stopNodes: ["*.system-out", "*.system-err", "*.failure", "*.error"],
  isArray: (name) => /^test(suites?|case)$/.test(name),
});

/** Reads a JUnit XML file, or all those in a folder. Gives a string if that cannot be done. */
export function readReport(worktree: string, report: string): TestReport | string {
  const path = join(worktree, report);
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat) return "it wrote no report";
  const inFolder = listDirectory(path).filter((name) => name.endsWith(".xml"));
  const files = stat.isDirectory() ? inFolder.map((name) => join(path, name)) : [path];
  const result: TestReport = { counts: { passed: 0, failed: 0, skipped: 0 }, names: [] };
  try {
    for (const file of files) collect(parser.parse(readXml(file), true), [], result);
  } catch (error) {
    return `its report is not JUnit XML: ${messageOf(error)}`;
  }
  // Some runners name a test by its file's full path, and gates run in several worktrees.
  return { ...result, names: result.names.map((name) => name.replaceAll(`${worktree}/`, "")) };
}

function readXml(file: string): string {
  const stat = lstatSync(file);
  if (!stat.isFile() || stat.size > MAX_BYTES) throw new Error("it must be a file under 256 MB");
  return new TextDecoder().decode(readFileSync(file)).trimStart();
}

function collect(element: Element, suites: string[], result: TestReport): void {
  const failedBefore = result.counts.failed;
  const children = (tag: string) =>
    ((element[tag] ?? []) as unknown[]).map((child) => Object(child) as Element);
  for (const group of children("testsuites")) collect(group, suites, result);
  for (const suite of children("testsuite"))
    collect(suite, [...suites, `${suite["@name"] ?? ""}`], result);
  for (const test of children("testcase")) {
    const outcome = outcomeOf(test);
    result.counts[outcome]++;
    const parts = new Set([...suites, `${test["@classname"] ?? ""}`, `${test["@name"] ?? ""}`]);
    if (outcome !== "skipped") result.names.push([...parts].filter(Boolean).join(" > "));
  }
  // A suite can fail outside any of its tests, as in its set-up.
  const declared = (Number(element["@failures"]) || 0) + (Number(element["@errors"]) || 0);
  if (declared > 0 || hasFailure(element)) {
    result.counts.failed = Math.max(result.counts.failed, failedBefore + 1);
  }
}

const hasFailure = (element: Element) => "failure" in element || "error" in element;

function outcomeOf(test: Element): keyof TestCounts {
  const status = `${test["@status"]}`;
  if ("skipped" in test || /^(notrun|skip|disabled)/i.test(status)) return "skipped";
  return hasFailure(test) || /^(fail|error)/i.test(status) ? "failed" : "passed";
}
