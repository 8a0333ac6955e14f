from queue import Empty, SimpleQueue

import pytest

from components.access import Folders
from components.state.session import Session
from sharc_viz.catalog.simulated import simulate
from sharc_viz.catalog.write import write_table


class HeadlessSession(Session):
    """A session whose page thread is the test's."""

    def __init__(self, *roots):
        self._inbox = SimpleQueue()
        super().__init__(Folders(roots), self._inbox.put)

    def settle(self):
        while self.jobs.is_running() or not self._inbox.empty():
            try:
                self._inbox.get(timeout=300)()
            except Empty:
                pytest.fail("A job never ended")
        return self


@pytest.fixture
def catalog_file(tmp_path):
    path = tmp_path / "small.parquet"
    write_table(simulate(3000).table, path, header={"simulated": "For a test"})
    return path


@pytest.fixture
def new_session(tmp_path):
    sessions = []

    def new(*paths, work="new"):
        sessions.append(HeadlessSession(tmp_path))
        sessions[-1].start(paths, work_id=work)
        return sessions[-1].settle()

    yield new
    for session in sessions:
        session.close()


@pytest.fixture
def session(new_session, catalog_file):
    session = new_session(catalog_file)
    assert session.jobs.notice is None
    return session
