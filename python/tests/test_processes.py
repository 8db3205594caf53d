"""Threads, forks and pickles."""

import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import teamblas as tb
from teamblas import linalg


@tb.kernel(2)
def sixth_power(a):
    return a @ a @ a @ a @ a @ a


@pytest.mark.parametrize("function", [linalg.inv, sixth_power], ids=["linalg", "kernel"])
def test_calls_release_the_gil(random, function):
    """With so long an interval, the other thread runs only if a call lets go."""
    a, may_run, has_run = random(20_000, 8, 8), threading.Event(), threading.Event()
    out = function(a)
    thread = threading.Thread(target=lambda: (may_run.wait(), has_run.set()))
    thread.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        may_run.set()
        assert any(function(a, out=out) is out and has_run.is_set() for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_threads_share_functions_and_get_the_same_bits(random):
    a, before = random(8, 3000, 5, 5), tb.get_num_threads()
    expected = linalg.inv(sixth_power(a))
    try:
        for threads in (1, 3):
            tb.set_num_threads(threads)
            assert tb.get_num_threads() == threads
            with ThreadPoolExecutor(4) as pool:
                assert np.array_equal(list(pool.map(lambda x: linalg.inv(sixth_power(x)), a)), expected)
    finally:
        tb.set_num_threads(before)


FORKS = """
import multiprocessing, threading, warnings
import numpy as np, teamblas as tb
warnings.simplefilter("ignore", DeprecationWarning)
a = np.random.default_rng(0).random((50_000, 5, 5))
square = tb.kernel(2)(lambda a: a @ a)
def work(n):
    return tb.linalg.matmul(tb.linalg.inv(square(a[:, :n, :n])), a[:, :n, :n]).tobytes()
def keep_busy():
    while not done.is_set():
        work(5)
done = threading.Event()
for threads in (None, 3):
    threads and tb.set_num_threads(threads)
    expected = work(5)
    busy = threading.Thread(target=keep_busy)
    done.clear()
    busy.start()
    with multiprocessing.get_context("fork").Pool(3) as pool:
        found = pool.map(work, [5, 4, 5])
    done.set()
    busy.join()
    assert found == [expected, work(4), expected]
"""


def test_calls_work_in_the_child_of_a_fork():
    subprocess.run([sys.executable, "-c", FORKS], check=True, timeout=120)


def test_errors_and_kernels_cross_between_processes():
    with pytest.raises(tb.FailedItems) as raised:
        linalg.inv(np.zeros((2, 2, 2)))
    assert pickle.loads(pickle.dumps(raised.value)).failures == raised.value.failures
    assert pickle.loads(pickle.dumps(sixth_power)) is sixth_power
