"""The runners whose results outrider reads by test name."""

from outrider.engine.toolchain.runners import pytest
from outrider.engine.toolchain.runners.protocol import Runner

__all__ = ["RUNNERS"]

RUNNERS: tuple[Runner, ...] = (pytest,)
