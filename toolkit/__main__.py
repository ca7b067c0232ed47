"""The `cognir` command, and `python -m cognir`."""

import atexit
import gc


def launch() -> None:
    # Collecting garbage during imports, and again at exit, would take a sixth of a small job.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from cognir.cli import main

    main(prog_name="cognir")


if __name__ == "__main__":
    launch()
