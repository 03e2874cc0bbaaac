"""The console script."""

import os
import sys


def main() -> None:
    # The hook runs before every command of an agent, so it must not pay for importing click.
    if sys.argv[1:] == ["hook"]:
        from outrider.cli.hook_entry import answer_hook

        answer_hook()
    else:
        # numpy would otherwise start a thread for each core, and nothing here multiplies matrices.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from outrider.cli.app import app

        app(prog_name="outrider")


if __name__ == "__main__":
    main()
