import time

from parti.compute.parallel import parallel_map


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
