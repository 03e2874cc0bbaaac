"""The console script."""

import atexit
import gc
import os
import sys


def main() -> None:
    # Nearly all that a command allocates lives until it ends, so looking for cycles often, or at exit, is wasted time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # numpy would otherwise start a thread for each core, and nothing here multiplies large matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    # The hook runs before every command of an agent, so it must not pay for importing click.
    if sys.argv[1:2] == ["hook"]:
        from outrider.cli.hook_entry import answer_if_hook

        if answer_if_hook(sys.argv[1:]):
            return
    from outrider.cli.app import app

    app(prog_name="outrider")


if __name__ == "__main__":
    main()
