import pytest

from airsig_sdk import Sample


@pytest.fixture
def read(tmp_path):
    def read(content, name="take.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Sample.read(tmp_path / name, "ada")

    return read
