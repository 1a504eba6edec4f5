"""The same jobs on a Dask cluster."""

from __future__ import annotations

import gc
import pickle
from collections.abc import Sequence
from typing import Any

from uniprove.errors import InputError
from uniprove.run.pool import Job, Listener, run_in_workers
from uniprove.run.task import TaskResults
from uniprove.run.wire import pack
from uniprove.versions import build_digest

_CONNECT_SECONDS = 10


def run_on_cluster(jobs: Sequence[Job], listener: Listener, address: str, time_limit: float) -> None:
    distributed = _import_dask()
    # A client that failed to connect deadlocks Dask if it is collected while the next one starts.
    gc.collect()
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        futures = {client.submit(_run_job, job, build_digest(), time_limit, pure=False): job for job in jobs}
        for future in distributed.as_completed(list(futures), loop=client.loop):
            job = futures.pop(future)
            try:
                job.task_results = pickle.loads(future.result())  # Dask itself unpickles what a worker sends
            except Exception as error:  # Dask raises again whatever went wrong over there
                job.task_results = TaskResults.lost(job.task, f"the cluster failed on it: {error}")
            listener(job)


def _import_dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    return distributed


def _run_job(job: Job, client_build: str, time_limit: float) -> bytes:
    """On a Dask worker. Its threads cannot share Z3, or be stopped, so the work goes to a child."""
    if build_digest() != client_build:
        raise RuntimeError("its workers have another version of uniprove, or of a library that it uses")
    run_in_workers([job], lambda job: None, 1, time_limit)
    return pack(job.task_results)
