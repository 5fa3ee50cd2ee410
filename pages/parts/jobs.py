"""Long work on a thread of its own, which never calls Streamlit and outlives a change of page."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from dependence import Cancelled, InputError
from dependence.cluster import connect


class Job:
    """`work` takes the keywords of a study. Its result will go to the workspace's `field`."""

    def __init__(self, label: str, field: str, work: Callable[..., Any], scheduler: str) -> None:
        self.label, self.field = label, field
        self.share, self.cancel = 0.0, threading.Event()
        self.result: Any = None
        self.error: str | None = None
        self._thread = threading.Thread(target=self._run, args=(work, scheduler), daemon=True)
        self._thread.start()

    def wait(self, seconds: float) -> bool:
        """Whether the work has ended, after waiting up to this long."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _report(self, share: float) -> None:
        self.share = min(max(self.share, share), 1.0)

    def _run(self, work: Callable[..., Any], scheduler: str) -> None:
        try:
            with connect(scheduler) as cluster:
                self.result = work(progress=self._report, cancel=self.cancel, **cluster)
        except Cancelled:
            pass
        except InputError as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", self.label)
            self.error = f"The run failed ({error!r}). The terminal has the details."
