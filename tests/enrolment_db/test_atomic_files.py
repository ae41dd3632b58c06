import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from enrolment_db import Store
from enrolment_db.atomic_files import create_if_missing, write_atomically


@pytest.fixture(params=["hard links", "no hard links"])
def folder(request, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "as on FAT")

    if request.param == "no hard links":
        monkeypatch.setattr(os, "link", refuse)
    return tmp_path


def test_rivals_agree_on_one_file(folder):
    def create(number):
        create_if_missing(folder / "key", bytes([number]))
        return (folder / "key").read_bytes()

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(create, range(8)))) == 1
    assert [path.name for path in folder.iterdir()] == ["key"]


def test_a_file_that_appears_meanwhile_is_kept(folder):
    with pytest.raises(FileExistsError), write_atomically(folder / "file", overwrite=False):
        (folder / "file").write_text("mine")
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]


def test_a_new_store_opens(folder):
    with closing(Store(folder / "store.db", folder / "key")) as store:
        assert store.users() == []


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(ZeroDivisionError), write_atomically(tmp_path / "file", overwrite=True) as file:
        file.write(b"new")
        raise ZeroDivisionError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_macos_gets_a_full_sync_of_the_file_and_its_folder(tmp_path, monkeypatch):
    fcntl, calls = pytest.importorskip("fcntl"), []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: calls.append(command))
    create_if_missing(tmp_path / "file")
    assert calls == [51, 51]


def test_importing_it_does_not_load_the_database():
    script = "import sys, enrolment_db.atomic_files; assert 'sqlalchemy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
