import { expect } from "vitest";
import { readReport } from "../../src/gate/junit.ts";
import { test } from "../support/fixtures.ts";

test.for([
  ['<testsuite><testcase name="a"/><error message="set-up"/></testsuite>', [1, 1, 0]],
  ['<testsuite tests="2" failures="1"><testcase name="a"/></testsuite>', [1, 1, 0]],
  [
    '<testsuites errors="1"><testsuite errors="1"><testcase><error/></testcase></testsuite></testsuites>',
    [0, 1, 0],
  ],
  [
    '<testsuite><testcase name="a" status="fail"/><testcase name="b" status="notrun"/></testsuite>',
    [0, 1, 1],
  ],
  ['<testsuite failures="0"><testcase name="a" status="run"/></testsuite>', [1, 0, 0]],
])(
  "a report's failures count wherever it puts them: %s",
  ([xml, [passed, failed, skipped]], { world }) => {
    world.write({ "report.xml": xml });

    expect(readReport(world.path, "report.xml").counts).toEqual({ passed, failed, skipped });
  },
);
