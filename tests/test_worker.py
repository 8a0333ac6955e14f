import psutil
import pytest

from sharc_viz import SharcError
from sharc_viz.progress import Canceled
from sharc_viz.worker import run_in_worker
from tests import worker_tasks


def test_results_progress_and_messages_come_back():
    heard = []
    result = run_in_worker(worker_tasks.chatter, 21, progress=lambda _, text: heard.append(text), receive=heard.append)
    assert result == 42
    assert {"half way", "hello"} <= set(heard)


def test_cancel_kills_a_silent_worker():
    pids = []

    def cancel_once_started(fraction, message):
        if pids:
            raise Canceled

    with pytest.raises(Canceled):
        run_in_worker(worker_tasks.hang, progress=cancel_once_started, receive=pids.append)
    assert not psutil.pid_exists(pids[0])


@pytest.mark.parametrize(("task", "message"), [(worker_tasks.refuse, "No."), (worker_tasks.die, "died")])
def test_failures_become_clear_errors(task, message):
    with pytest.raises(SharcError, match=message):
        run_in_worker(task)
