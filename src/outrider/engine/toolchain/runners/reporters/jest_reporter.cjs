// A Jest reporter that reports nothing. Jest makes it before any test runs, so it can hide outrider's options from them.
// On a small machine the tests share Jest's process, and a program under test would take those options for its own.
"use strict";

module.exports = class HideOptions {
  constructor() {
    const first = process.argv.findIndex((word) => word === "--runTestsByPath" || word === "--json");
    if (first >= 0) process.argv.splice(first);
  }
};
