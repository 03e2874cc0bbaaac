// A reporter for `node --test` that gives one line for each result. Node's own JUnit report names no files.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

const QUEUE_CHANGES = { "test:enqueue": 1, "test:pass": -1, "test:fail": -1 };
const LEFT_EARLY = "It exited before its tests ended.";

function fileOf(data) {
  const file = data.file ?? "";
  return file.startsWith("file:") ? fileURLToPath(file) : file;
}

// Node reports a file under its own name if it failed to run, or if it reported no test.
function isFile(data) {
  return data.nesting === 0 && resolve(data.name) === fileOf(data);
}

function kindOf(type, data) {
  if (data.skip !== undefined || data.todo !== undefined) return "skipped";
  return type === "test:pass" ? "passed" : "failed";
}

function explain(error) {
  const cause = error?.cause ?? error ?? "";
  return typeof cause === "string" ? cause : inspect(cause);
}

function fileEvent(type, file, printed) {
  if (type === "test:fail") return { kind: "load-error", file, output: printed };
  // A plain script passes by its exit code. One that defines tests and reports none has left early.
  const definesTests = /\b(describe|suite|it|test)\s*\(\s*["'`]/.test(readFileSync(file, "utf8"));
  return definesTests ? { kind: "load-error", file, output: LEFT_EARLY } : { kind: "passed", file };
}

function testEvent(type, data, titles) {
  const error = data.details?.error;
  const hasOwnFailure = error && error.failureType !== "subtestsFailed";
  if (data.details?.type === "suite" && !hasOwnFailure) return null;
  const kind = kindOf(type, data);
  const output = kind === "failed" ? explain(error) : "";
  return { kind, titles, file: fileOf(data), line: data.line, output, seconds: (data.details?.duration_ms ?? 0) / 1000 };
}

export default async function* report(source) {
  const printed = new Map();
  const unfinished = new Map();
  const titles = [];
  for await (const { type, data } of source) {
    if (type in QUEUE_CHANGES && !isFile(data)) {
      unfinished.set(fileOf(data), (unfinished.get(fileOf(data)) ?? 0) + QUEUE_CHANGES[type]);
    }
    if (type === "test:stderr") {
      const file = resolve(fileOf(data));
      printed.set(file, (printed.get(file) ?? "") + data.message);
    } else if (type === "test:start") {
      titles[data.nesting] = data.name;
    } else if (type === "test:pass" || type === "test:fail") {
      const event = isFile(data)
        ? fileEvent(type, fileOf(data), printed.get(fileOf(data)) ?? explain(data.details?.error))
        : testEvent(type, data, [...titles.slice(0, data.nesting), data.name]);
      if (event) yield `${JSON.stringify(event)}\n`;
    }
  }
  for (const [file, count] of unfinished) {
    if (count > 0) yield `${JSON.stringify({ kind: "load-error", file, output: printed.get(file) ?? LEFT_EARLY })}\n`;
  }
  yield '{"kind":"end"}\n';
}
