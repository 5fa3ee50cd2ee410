"""Run on a Dask cluster, for work that outgrows one machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dependence.errors import InputError

_PATIENCE_SECONDS = 5


@contextmanager
def connect(address: str | None) -> Iterator[dict[str, Any]]:
    """The keywords that send a study to the Dask scheduler at `address`. With None, there are none.

    The data go to the cluster's workers, which need this package installed.
    """
    if not address:
        yield {}
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            'A cluster needs Dask. Install it: pip install "dask[distributed]"'
        ) from None
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}).") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _PATIENCE_SECONDS)
            threads = sum(client.nthreads().values())
            yield {"executor": client.get_executor(pure=False), "workers": threads}
        except (OSError, KilledWorker) as error:
            raise InputError(f"The Dask cluster at {address} did not finish: {error}") from error
