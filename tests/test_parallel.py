import numpy  # noqa: F401
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from sid_desktop.errors import Cancelled
from sid_desktop.parallel import one_blas_thread, parallel_map


def test_outcomes_keep_their_order_and_progress_reaches_the_total():
    reports = []
    assert list(parallel_map(abs, range(0, -100, -1), lambda *report: reports.append(report))) == list(
        range(100)
    )
    assert reports[-1] == (100, 100)


def test_cancelling_leaves_the_rest_undone():
    def cancel(done, total):
        if done == 2:
            raise Cancelled

    started = []
    with pytest.raises(Cancelled):
        list(parallel_map(started.append, range(10_000), cancel))
    assert 2 <= len(started) < 2_000


def test_overlapping_limits_end_with_the_last():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
