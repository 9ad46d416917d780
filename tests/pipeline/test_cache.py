import os

import pytest

from ranflow.pipeline import cache as module
from ranflow.pipeline.cache import PartitionCache


@pytest.fixture
def cache(tmp_path):
    return PartitionCache(tmp_path / "cache", "code")


def test_builds_once_for_the_same_inputs_and_code(cache):
    built = []

    def read(cache, inputs):
        return cache.entry(inputs, lambda: built.append(inputs) or {"a": b"1"}).read("a")

    assert read(cache, 1) == read(cache, 1) == read(cache, 2) == b"1"
    read(PartitionCache(cache.folder, "other code"), 1)
    assert built == [1, 2, 1]


def test_damage_to_any_byte_is_never_read_back(cache):
    entry = cache.entry(0, lambda: {"a": b"the truth"})
    entry.fill()
    whole = entry.path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            entry.path.write_bytes(damaged)
            assert entry.read("a") == b"the truth"


def test_an_edit_that_keeps_size_and_date_is_seen(cache, tmp_path, monkeypatch):
    path = tmp_path / "a.csv"
    path.write_text("1")
    monkeypatch.setattr(module, "SETTLED_NS", 0)
    before, status = cache.file_digest(path), path.stat()
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_text("2")
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert cache.file_digest(path) != before


def test_only_entries_long_unused_are_pruned(cache):
    used, unused = (cache.entry(key, lambda: {"a": b""}) for key in range(2))
    for entry in (used, unused):
        entry.fill()
        os.utime(entry.path, (0, 0))
    recent = cache.entry(2, lambda: {"a": b""})
    recent.fill()
    next_run = PartitionCache(cache.folder, cache.code)
    next_run.entry(0, dict)
    next_run.prune(versioned=False)
    assert set(cache.folder.glob("*.zip")) == {used.path, recent.path}
    next_run.prune(versioned=True)
    assert set(cache.folder.glob("*.zip")) == {used.path}
