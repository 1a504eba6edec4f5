import contextlib
import sys
import weakref
from pathlib import Path

import pytest
from programs import needs
from run.toys import run

from uniprove import Execution, InputError, Source, hunt, patch, prove
from uniprove.run import cluster


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_port": 0, "dashboard_address": None}
    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, scheduler_kwargs=no_dashboard, **options
    ) as local:
        yield local.scheduler_address


def test_a_cluster_gives_what_this_machine_gives(scheduler):
    texts = ["a b", "unreadable", "c crash d", "e bad"]
    for there, here in zip(run(*texts, scheduler=scheduler), run(*texts, jobs=1), strict=True):
        assert (there.results, there.notes) == (here.results, here.notes)
        assert list(map(str, there.errors)) == list(map(str, here.errors))


def test_a_real_command_needs_no_file(scheduler):
    spec = Source("odd.yaml", "{block: 65x2, claims: [{uniform: threadIdx.y}, {uniform: threadIdx.z}]}")
    report = prove(spec, execution=Execution(scheduler=scheduler))
    assert [result.verdict for result in report.results] == ["divergent", "uniform"]
    assert report == prove(spec)


def test_its_results_go_into_the_cache_here(scheduler):
    run("a", scheduler=scheduler, cache=True)
    [outcome] = run("a", cache=True)
    assert (outcome.results, outcome.timings) == (["a"], [])


def test_workers_with_other_code_are_refused(scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "build_digest", lambda: "another version")
    [outcome] = run("a", scheduler=scheduler)
    assert "another version of uniprove" in str(outcome.errors[0])


def test_a_malformed_address_is_bad_input():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="cannot reach the Dask scheduler"):
        run("a", scheduler="tcp://127.0.0.1:port")


def test_without_dask_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install .dask\[distributed\]"):
        run("a", scheduler="unused")


def test_a_patch_comes_back_from_a_cluster(scheduler):
    spec = Source("wave.yaml", "{wave: 64, block: 256, claims: [{uniform: threadIdx.x / 64}]}")
    report = patch(spec, execution=Execution(scheduler=scheduler))
    assert report.errors == ()
    assert "readfirstlane" in report.results[0].diff


@needs("opt-22")
def test_a_hunt_gives_there_what_it_gives_here(scheduler):
    seed = Path(__file__).parents[2] / "reports" / "miscompiles" / "fcmp-of-denormal.ll"
    options = {"passes": "instcombine", "count": 2, "mcpu": "gfx90a", "opt": "opt-22"}
    report = hunt(seed, **options, execution=Execution(scheduler=scheduler))
    assert report.exit_code == 1 and report == hunt(seed, **options)


def test_a_client_that_failed_is_gone_before_the_next_starts(scheduler, monkeypatch):
    distributed = pytest.importorskip("distributed")
    start, clients, alive = distributed.Client.start, [], []

    def counting(client, **options):
        alive.append(sum(earlier() is not None for earlier in clients))
        clients.append(weakref.ref(client))
        return start(client, **options)

    monkeypatch.setattr(distributed.Client, "start", counting)
    with contextlib.suppress(InputError):
        run("a", scheduler="tcp://127.0.0.1:port")
    run("a", scheduler=scheduler)
    assert alive == [0, 0]
