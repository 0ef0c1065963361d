import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from parti import add
from parti.studio.server import Server

expect.set_options(timeout=90_000)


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


@pytest.fixture
def visit(browser):
    """Open an address, and fail the test on any script error or request to another site."""
    trouble, contexts = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1200, "height": 760}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", trouble.append)
        page.on(
            "dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else trouble.append(dialog)
        )
        page.on("request", lambda request: "127.0.0.1" in request.url or trouble.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def downloaded():
    """Press a button, and return the file that it saves."""

    def press(page, label):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).first.click()
        return download.value.path()

    return press
