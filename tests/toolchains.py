"""Where the user's toolchains are. This is read on import, before a test is given a home of its own."""

import os

RUSTUP_HOME = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
