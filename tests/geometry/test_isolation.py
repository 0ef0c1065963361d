import os
import subprocess
import sys

import pytest

from parti.compute.isolation import Job, WorkerError
from parti.errors import PartiError

WORK = """
import os, re
from parti.errors import PartiError

def pids():
    os.write(1, b"what native code prints must not reach the pipe")
    yield os.getpid()

def hang():
    yield 1
    re.match("(a*)*b", "a" * 100)  # holds the interpreter's lock, as native code does

def crash():
    yield 1
    os._exit(139)

def refuse():
    raise PartiError("no good")
    yield

def fail():
    yield 1 / 0
"""


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    (folder / "isolated_work.py").write_text(WORK)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield __import__("isolated_work")


def results(function, patience=5):
    with Job(function, patience=patience) as job:
        return list(job)


def test_a_worker_is_another_process_and_is_kept(work):
    assert results(work.pids) == results(work.pids) != [os.getpid()]


@pytest.mark.parametrize(("name", "cause"), [("hang", "hung"), ("crash", "crashed")])
def test_what_came_before_a_hang_or_crash_is_kept_and_the_next_job_runs(work, name, cause):
    got = []
    with pytest.raises(WorkerError, match=cause), Job(getattr(work, name), patience=0.1) as job:
        got.extend(job)
    assert got == [1]
    assert results(work.pids)


def test_errors_keep_their_words(work):
    with pytest.raises(PartiError, match=r"^no good$"):
        results(work.refuse)
    with pytest.raises(WorkerError, match="division by zero"):
        results(work.fail)


def test_a_script_needs_no_main_guard(work, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys; sys.path.append({os.path.dirname(work.__file__)!r})\n"  # noqa: PTH120
        "from parti.compute.isolation import Job\nfrom isolated_work import pids\n"
        "with Job(pids, patience=5) as job: print(len(list(job)))\n"
    )
    done = subprocess.run([sys.executable, "-W", "error", script], capture_output=True, text=True, check=True)
    assert (done.stdout.strip(), done.stderr) == ("1", "")
