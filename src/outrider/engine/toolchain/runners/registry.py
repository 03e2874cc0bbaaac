"""The test runners that outrider knows."""

from outrider.engine.toolchain.runners import (
    bun,
    by_exit_code,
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

RUNNERS: tuple[Runner, ...] = (
    pytest,
    unittest,
    jest,
    vitest,
    mocha,
    node,
    bun,
    go,
    cargo,
    maven,
    gradle,
    rspec,
    by_exit_code,
)
