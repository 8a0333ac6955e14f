from queue import SimpleQueue

from components.access import Folders
from components.state.session import Session


class HeadlessSession(Session):
    """A session whose page thread is the test's."""

    def __init__(self, *roots):
        self._inbox = SimpleQueue()
        super().__init__(Folders(roots), self._inbox.put)

    def settle(self):
        while self.jobs.is_running() or not self._inbox.empty():
            self._inbox.get(timeout=300)()
        return self
