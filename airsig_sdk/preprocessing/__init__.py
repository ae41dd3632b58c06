"""A raw sample as a clean track on an even clock, whatever sensor and frame rate recorded it."""

from airsig_sdk.preprocessing.preprocessed import VERSION, Preprocessed, preprocess

__all__ = ["VERSION", "Preprocessed", "preprocess"]
