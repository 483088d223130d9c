import threading
import weakref

import numpy as np

from batten.threads import CORES, spread


def test_nested_work_lets_go_of_its_data_while_every_thread_is_busy():
    together = threading.Barrier(CORES)

    def inner():
        block = np.ones(10)
        answers = spread(lambda k: block * k, range(4))
        return weakref.ref(block), weakref.ref(answers[0])

    def outer(_):
        together.wait(30)
        kept = [one() is not None for one in inner()]
        together.wait(30)
        return kept

    assert spread(outer, range(CORES)) == [[False, False]] * CORES
