// A Mocha reporter that records each result in events.jsonl beside this file.
// Mocha loads it before the tests, so it can also choose the files and keep a broken one from stopping the others.
"use strict";
const fs = require("fs");
const path = require("path");

const chosen = JSON.parse(process.env.OUTRIDER_TEST_FILES || "[]").map((file) => path.resolve(file));
const events = new Map();
const write = fs.writeFileSync; // Tests often replace the functions of `fs`.

// A program under test would take outrider's options for its own, so it sees only the user's.
process.argv.splice(2, Infinity, ...JSON.parse(process.env.OUTRIDER_GIVEN_ARGUMENTS || "[]"));

// A file that defines no tests may hold hooks for all of them, so it is always loaded.
function isWanted(file) {
  if (chosen.length === 0 || chosen.includes(path.resolve(file))) return true;
  return !/\b(describe|suite|it|test)(\.\w+)?\s*\(\s*["'`]/.test(fs.readFileSync(file, "utf8"));
}

function explain(error) {
  if (!error) return "";
  const stack = String(error.stack || "");
  return stack.includes(error.message) ? stack : `${error.message || error}\n${stack}`;
}

function recordLoadError(file, error) {
  events.set(file, { kind: "load-error", file: path.resolve(file), output: explain(error) });
}

function loadOneByOne(prototype) {
  const { loadFiles, loadFilesAsync } = prototype;
  prototype.loadFiles = function () {
    for (const file of this.files.filter(isWanted)) {
      try {
        loadFiles.call(Object.assign(this, { files: [file] }));
      } catch (error) {
        recordLoadError(file, error);
      }
    }
  };
  if (!loadFilesAsync) return;
  prototype.loadFilesAsync = async function (...options) {
    for (const file of this.files.filter(isWanted)) {
      this.files = [file];
      await loadFilesAsync.apply(this, options).catch((error) => recordLoadError(file, error));
    }
  };
}

for (const loaded of Object.values(require.cache)) {
  if (/[\\/]lib[\\/]mocha\.c?js$/.test(loaded.filename || "")) {
    const Mocha = loaded.exports.Mocha || loaded.exports;
    if (Mocha.prototype && Mocha.prototype.loadFiles) loadOneByOne(Mocha.prototype);
  }
}

function record(kind, test, error) {
  const titles = [];
  let file = "";
  for (let node = test; node; node = node.parent) {
    if (node.title) titles.unshift(String(node.title));
    file = file || node.file;
  }
  const seconds = (test.duration || 0) / 1000;
  events.set(test, { kind, titles, file: file || "", output: explain(error), seconds });
}

module.exports = function Reporter(runner) {
  runner.on("pass", (test) => record("passed", test));
  runner.on("pending", (test) => record("skipped", test));
  runner.on("fail", (test, error) => record("failed", test, error));
  runner.on("end", () => {
    const lines = [...events.values(), { kind: "end" }].map((event) => `${JSON.stringify(event)}\n`);
    write(path.join(__dirname, "events.jsonl"), lines.join(""));
  });
};
