import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("CUDA_PATH", "CUDA_HOME", "HIP_PATH", "ROCM_PATH", "CONDA_PREFIX"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def vendor_headers(stand_in_headers, monkeypatch):
    monkeypatch.setenv("UNIPROVE_HEADERS", "vendor")
