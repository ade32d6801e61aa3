"""Executors: order, cancelling, Ctrl-C, scripts without a guard, and a Dask cluster."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from itertools import count, islice

import psutil
import pytest
from distributed import LocalCluster
from example_matrices import FOLDER, example

import combexact as cx
from combexact import progress
from combexact.engines.budget import Clock, OutOfReach
from combexact.engines.parallel import ordered_map, pool, threads, workers


class Stalled(Executor):
    """Does the first few calls and never starts the others."""

    def __init__(self, calls):
        self.calls, self.futures = calls, []

    def submit(self, function, item):
        self.futures.append(Future())
        if len(self.futures) <= self.calls:
            self.futures[-1].set_result(function(item))
        return self.futures[-1]


def test_results_keep_their_order():
    def slower_first(n):
        time.sleep((5 - n) / 200)
        return n

    with threads() as executor:
        assert list(ordered_map(executor, slower_first, range(5))) == [0, 1, 2, 3, 4]


def test_the_map_looks_a_little_ahead_and_cancels_when_closed():
    executor = Stalled(calls=2)
    results = ordered_map(executor, str, count(), ahead=3)
    assert list(islice(results, 2)) == ["0", "1"]
    results.close()
    assert [future.cancelled() for future in executor.futures] == [False] * 2 + [True] * 3


def test_the_clock_ends_a_wait_for_workers_that_are_gone():
    with pytest.raises(OutOfReach, match="cannot finish"):
        list(ordered_map(Stalled(calls=0), str, [1], clock=Clock(cx.Budget(seconds="0.01"))))


def test_a_killed_worker_is_a_clear_error():
    with pool() as executor, pytest.raises(cx.TooLarge, match="worker process was killed"):
        list(ordered_map(executor, os._exit, [1]))


def test_a_script_needs_no_guard_and_leaves_no_worker(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("""
import os, time
from combexact.engines.parallel import ordered_map, pool
print("started")
with pool() as executor:
    print(executor.submit(os.getpid).result())
    for _ in ordered_map(executor, time.sleep, [0] + [1000] * 50):
        break
""")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=100)
    started, worker = run.stdout.split()
    assert (run.returncode, run.stderr, started) == (0, "", "started")
    assert not psutil.pid_exists(int(worker))


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_while_the_workers_start_prints_nothing(tmp_path):
    # Python runs this as it starts. The first worker presses Ctrl-C, which all the processes get.
    (tmp_path / "sitecustomize.py").write_text("""
import os, signal, sys
if "LokyProcess-1" in sys.orig_argv:
    os.killpg(0, signal.SIGINT)
""")
    script = """
import signal, sys, time
from combexact.engines.parallel import pool
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with pool() as executor:
        try:
            executor.submit(abs, 0).result()
            time.sleep(50)
        except KeyboardInterrupt:
            # The workers are unharmed.
            print(executor.submit(abs, -7).result(), executor.submit(abs, -8).result())
            raise
except KeyboardInterrupt:
    sys.exit(130)
"""
    path = os.pathsep.join([str(tmp_path), *sys.path])
    settings = {"env": {**os.environ, "PYTHONPATH": path}, "start_new_session": True}
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, **settings)
    assert (run.returncode, run.stdout, run.stderr) == (130, b"7 8\n", b"")


@pytest.mark.slow
def test_a_long_run_shows_progress_and_stops_on_ctrl_c(tmp_path):
    path = tmp_path / "wide.csv"
    rows = example("random-30").rows()
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows + rows[:14]))
    options = ["--train", "22", "--eps", "0.1", "--engine", "enumerate", "--max-seconds", "1e6"]
    command = [sys.executable, "-m", "combexact", "compute", path, *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            assert run.stderr.readline().startswith("enumerating splits: ")
            run.send_signal(signal.SIGINT)
            out, err = run.communicate(timeout=60)
        finally:
            run.kill()
    assert (run.returncode, out) == (130, "")
    assert "Traceback" not in err


@contextmanager
def cluster_of_two(folder):
    """A scheduler and two worker processes on loopback. Nothing restarts a stopped worker."""
    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with LocalCluster(n_workers=0, **place) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command += ["--no-nanny", "--nthreads", "1", "--local-directory", folder]
        processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=100)
            yield cluster.scheduler_address, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_same_results_when_a_worker_stops_midway(cli, tmp_path):
    with cluster_of_two(tmp_path) as (address, processes):
        cases = [("cancer-svm25", "blocks"), ("thresholds-300", "chain"), ("cancer-zoo8", "sample")]
        for name, engine in cases:
            command = "compute", FOLDER / f"{name}.csv", "--train", 100, "--eps", "0.02", "--json"
            remote = cli(*command, "--engine", engine, "--scheduler", address)
            assert remote.out == cli(*command, "--engine", engine).out
            assert json.loads(remote.out)["engine"] == engine

        pieces = []

        @contextmanager
        def stop_a_worker_after_the_first_piece(description, total):
            pieces.append(total)
            yield lambda done: processes[0].kill()

        matrix = example("random-30")
        expected = cx.law(matrix, 15, "randomized", "enumerate").counts
        installed = progress.display.set(stop_a_worker_after_the_first_piece)
        try:
            with pool(address) as executor:
                assert workers(executor) == 2
                law = cx.law(matrix, 15, "randomized", "enumerate", executor=executor)
        finally:
            progress.display.reset(installed)
        assert law.counts == expected
        assert pieces[0] >= 8
        assert processes[0].wait() == -signal.SIGKILL


def test_a_malformed_scheduler_address_is_bad_input():
    with (
        pytest.raises(cx.InputError, match="cannot reach a Dask scheduler"),
        pool("no://127.0.0.1:1"),
    ):
        pass
