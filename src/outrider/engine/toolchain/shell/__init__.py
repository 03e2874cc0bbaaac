"""A shell line as the simple commands that it would run. Nothing is run.

The hook reads lines before an agent's every command, so this package imports little, and its records are tuples.
"""

from outrider.engine.toolchain.shell._command import Command, Redirection
from outrider.engine.toolchain.shell._syntax import MAX_NESTING
from outrider.engine.toolchain.shell._walk import MAX_STEPS, parse_shell
from outrider.engine.toolchain.shell._wrappers import program_name, shell_operands

__all__ = ["MAX_NESTING", "MAX_STEPS", "Command", "Redirection", "parse_shell", "program_name", "shell_operands"]
