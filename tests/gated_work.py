"""Work for a cluster that goes on only when a test lets it. Workers would take seconds to import `support`."""

import os
import time


def square(folder, k):
    (folder / str(os.getpid())).touch()
    while not (folder / "go").exists():
        time.sleep(0.01)
    return k * k, os.getpid()
