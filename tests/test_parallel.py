import time

import pytest

from parti.compute.parallel import parallel_map
from parti.compute.progress import listening, track


def test_a_stopped_map_leaves_no_item_running():
    started, finished = [], []

    def work(item):
        started.append(item)
        time.sleep(0.2 if item else 0.05)
        finished.append(item)

    results = parallel_map(work, range(200), "Working")
    next(results)
    results.close()
    assert sorted(started) == sorted(finished)
    assert len(finished) < 200


def test_a_listener_can_stop_long_items_part_way():
    steps = []

    def work(_):
        for step in track(range(1000), "Within an item", 1000):
            steps.append(step)
            time.sleep(0.001)

    def listener(*_):
        if len(steps) > 10:
            raise InterruptedError

    with listening(listener), pytest.raises(InterruptedError):
        list(parallel_map(work, range(4), "Working"))
    assert len(steps) < 1000
