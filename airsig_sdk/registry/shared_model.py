"""One copy of a model's network for every `AirSig` in the process, however many tenants it serves."""

from functools import lru_cache
from pathlib import Path

from airsig_sdk.matching import Scorer
from airsig_sdk.matching.matcher import Model, load_scorer
from airsig_sdk.matching.verifier import model_folder


def shared_scorer(model: Model) -> Scorer:
    if isinstance(model, Scorer):
        return model
    folder = model_folder(model).resolve()
    files = frozenset((file.name, file.stat().st_mtime_ns) for file in folder.iterdir() if file.is_file())
    return _loaded(folder, files)


@lru_cache(maxsize=4)
def _loaded(folder: Path, _files: frozenset[tuple[str, int]]) -> Scorer:
    """`_files` is part of the cache's key, so that a folder that was trained again is read again."""
    return load_scorer(folder)
