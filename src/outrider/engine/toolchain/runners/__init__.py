"""Test results by name. Each runner is one module; `suite` finds it in a command and reads its reports."""
