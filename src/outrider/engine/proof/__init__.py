"""Does a test show that the patch works, and does it break none? This package decides; `workflows.proof` runs tests."""
