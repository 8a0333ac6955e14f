import pytest

from sharc_viz.catalog.simulated import simulate
from sharc_viz.catalog.write import write_table
from tests.components.headless import HeadlessSession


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
