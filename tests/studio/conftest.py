import threading
from contextlib import ExitStack

import pytest

from parti import add
from parti.studio.server import Server


@pytest.fixture
def serve():
    """Start a real server on a free port."""
    with ExitStack() as stack:

        def start(study, **options):
            server = stack.enter_context(Server(study, 0, **options))
            thread = threading.Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            return server

        yield start


@pytest.fixture
def pictured(study, tmp_path, picture):
    """Fourteen pictures whose names would give their authors away."""
    add(study, [picture(tmp_path / f"office{seed}.png", seed) for seed in range(14)])
    return study
