"""The runners whose results outrider reads by test name."""

from outrider.engine.toolchain.runners import (
    bun,
    cargo,
    go,
    gradle,
    jest,
    maven,
    mocha,
    node,
    pytest,
    rspec,
    unittest,
    vitest,
)
from outrider.engine.toolchain.runners.protocol import Runner

__all__ = ["RUNNERS"]

RUNNERS: tuple[Runner, ...] = (pytest, unittest, jest, vitest, mocha, node, bun, go, cargo, maven, gradle, rspec)
