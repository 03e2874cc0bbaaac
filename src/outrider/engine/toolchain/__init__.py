"""What outrider knows of languages and tools: file roles, commands, test results and shell lines."""
