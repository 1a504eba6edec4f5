import pytest


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Each test has a cache of its own, and none touches the user's."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("UNIPROVE_CACHE_DIR", str(folder))
    monkeypatch.delenv("UNIPROVE_CACHE_MB", raising=False)
    return folder


@pytest.fixture(autouse=True)
def stand_in_headers(monkeypatch):
    """Results do not depend on which toolkits this machine has, unless a test asks for them."""
    monkeypatch.setenv("UNIPROVE_HEADERS", "stand-in")
