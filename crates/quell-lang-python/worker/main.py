"""Quell's pytest worker. With a request file as its argument, it makes one cold run instead."""

import gc
import os
import sys

# Guarded, since multiprocessing imports the main script again in its children.
if __name__ == "__main__":
    if len(sys.argv) > 1:
        from quell_worker.cold import main
    else:
        # Loading makes little garbage. The forks that run tests turn it on again.
        gc.disable()
        from quell_worker.server import main

    # As under `python -m pytest`.
    sys.path[:] = [os.getcwd(), *(path for path in sys.path if path != os.path.dirname(__file__))]
    main()
