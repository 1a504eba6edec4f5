import errno
import os
import pickle
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from report.samples import every_report
from run.toys import run

from uniprove import InputError
from uniprove.run import cache
from uniprove.run.wire import pack, unpack_plain_data


def computed(*texts, **options):
    """The parts that a run with the cache had to work out."""
    outcomes = run(*texts, **{"cache": True, **options})
    return [label.partition(": ")[2] for outcome in outcomes for label, _ in outcome.timings]


def entries(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_second_run_computes_nothing_and_gives_the_same():
    assert computed("a b") == ["a", "b"]
    [outcome] = run("a b", cache=True)
    assert (outcome.results, outcome.notes, outcome.timings) == (["a", "b"], ["a note"], [])


def test_the_key_covers_content_options_and_code(monkeypatch):
    computed("a")
    assert computed("a ") == ["a"]
    assert computed("a", flavour="other") == ["a"]
    monkeypatch.setattr(cache, "build_digest", lambda: "another version")
    assert computed("a") == ["a"]


def test_without_the_cache_nothing_is_read_or_written(cache_folder):
    computed("a", cache=False)
    assert not entries(cache_folder)
    computed("a")
    assert computed("a", cache=False) == ["a"]


def test_only_final_answers_are_kept():
    computed("a undecided bug bad")
    assert computed("a undecided bug bad") == ["undecided", "bug"]
    assert run("a undecided bug bad", cache=True)[0].errors


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-3], lambda b: b[:40] + b"\xff" + b[41:]])
def test_a_damaged_entry_is_recomputed_and_mended(cache_folder, damage):
    computed("a")
    [entry] = entries(cache_folder)
    entry.write_bytes(damage(entry.read_bytes()))
    assert computed("a") == ["a"]
    assert computed("a") == []


def test_an_entry_under_another_name_is_not_believed(cache_folder):
    computed("a", "b")
    first, second = entries(cache_folder)
    second.write_bytes(first.read_bytes())
    assert [outcome.results for outcome in run("a", "b", cache=True)] == [["a"], ["b"]]


def test_an_entry_cannot_call_a_function(cache_folder, tmp_path):
    class Call:
        def __reduce__(self):
            return Path.touch, (tmp_path / "called",)

    computed("a")
    [entry] = entries(cache_folder)
    body = zlib.compress(pickle.dumps(Call()))
    entry.write_bytes(cache._seal(entry.parent.name + entry.name, body) + body)
    assert computed("a") == ["a"]
    assert not (tmp_path / "called").exists()


def test_every_result_type_can_be_stored():
    results = [report.results for report in every_report("text")]
    assert unpack_plain_data(pack(results)) == results


def test_a_cache_that_cannot_be_made_is_harmless(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("UNIPROVE_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert computed("a") == computed("a") == ["a"]


def test_a_full_disk_is_harmless(cache_folder, monkeypatch):
    def fill_up(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert computed("a") == ["a"]
    assert not entries(cache_folder)


def test_runs_can_share_it(cache_folder):
    texts = [f"a{n} undecided" for n in range(20)]
    with ThreadPoolExecutor(4) as threads:
        for outcomes in threads.map(lambda _: run(*texts, cache=True), range(8)):
            assert [outcome.results for outcome in outcomes] == [text.split() for text in texts]
    assert len(entries(cache_folder)) == len(texts)


def test_the_least_recently_used_entry_is_evicted(cache_folder, monkeypatch):
    monkeypatch.setattr(cache, "size_limit", lambda: 2 * 4096)
    for age, text in enumerate(["old", "newer"]):
        before = set(entries(cache_folder))
        computed(text)
        [entry] = set(entries(cache_folder)) - before
        os.utime(entry, (age, age))
    assert computed("old") == []
    computed("newest")
    assert [computed(text) for text in ("old", "newest", "newer")] == [[], [], ["newer"]]


def test_eviction_deletes_only_entries_and_their_drafts(cache_folder, monkeypatch):
    monkeypatch.setenv("UNIPROVE_CACHE_MB", "0")
    (cache_folder / "ab").mkdir()
    foreign = [cache_folder / "notes.txt", cache_folder / "ab" / "cdef"]
    for path in (*foreign, cache_folder / "ab" / ".uniprove-12ab.tmp"):
        path.touch()
    computed("a")
    assert set(entries(cache_folder)) == set(foreign)


def test_runs_that_evict_each_other_still_get_their_results(cache_folder, monkeypatch):
    monkeypatch.setattr(cache, "size_limit", lambda: 3 * 4096)
    texts = [f"a{n}" for n in range(10)]
    with ThreadPoolExecutor(4) as threads:
        for outcomes in threads.map(lambda _: run(*texts, cache=True), range(8)):
            assert [outcome.results for outcome in outcomes] == [[text] for text in texts]
    assert len(entries(cache_folder)) <= 3


def test_a_malformed_limit_is_bad_input(monkeypatch):
    monkeypatch.setenv("UNIPROVE_CACHE_MB", "1G")
    with pytest.raises(InputError, match="whole number of megabytes"):
        computed("a")


def test_it_lives_in_the_xdg_cache_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("UNIPROVE_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache.cache_folder() == tmp_path / "uniprove"
