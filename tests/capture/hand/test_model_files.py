"""pip runs for real here, against a folder that stands in for its index."""

import os
from zipfile import ZipFile

import pytest

from airsig_sdk.capture.hand import model_files
from airsig_sdk.capture.hand.model_files import FILES, FOLDER_VARIABLE, LANDMARKS, read_models
from airsig_sdk.errors import CameraError


@pytest.fixture(scope="module")
def models():
    return read_models()


@pytest.fixture
def index(models, tmp_path, monkeypatch):
    """`index(files)` publishes a wheel that holds them. Nothing has been fetched yet."""
    monkeypatch.setattr(model_files, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    for name, value in {"CONFIG_FILE": os.devnull, "NO_INDEX": "1", "FIND_LINKS": tmp_path.as_uri()}.items():
        monkeypatch.setenv(f"PIP_{name}", value)

    def publish(files):
        with ZipFile(path := tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
            about = "mediapipe-0.10.21.dist-info"
            wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
            for file, content in files.items():
                wheel.writestr(f"mediapipe/modules/{file.module}/{file.name}", content)
        return path

    return publish


def test_the_model_is_fetched_once_and_again_if_it_is_damaged(models, index, caplog):
    wheel = index(models)
    (folder := model_files.model_folder()).mkdir(parents=True)
    (folder / LANDMARKS.name).write_bytes(b"cut off")
    assert read_models() == models
    wheel.unlink()
    assert read_models() == models
    assert caplog.text.count("Apache-2.0") == 1


def test_other_weights_are_refused_and_not_kept(models, index):
    index(models | {LANDMARKS: models[LANDMARKS][:-1] + b"!"})
    with pytest.raises(CameraError, match="SHA-256"):
        read_models()
    assert not model_files.model_folder().exists()


def test_with_no_network_the_error_says_what_to_do(index):
    with pytest.raises(CameraError, match=f"pip could not fetch.*mediapipe.*{FOLDER_VARIABLE}"):
        read_models()


def test_a_named_folder_is_checked_and_never_filled(models, index, tmp_path, monkeypatch):
    index(models)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(CameraError, match="there is no file"):
        read_models()
    for file in FILES:
        (tmp_path / file.name).write_bytes(models[file])
    assert read_models() == models
    (tmp_path / LANDMARKS.name).write_bytes(models[LANDMARKS] + b"\0")
    with pytest.raises(CameraError, match="SHA-256"):
        read_models()
