"""Invents a signature: a name in a personal script, with a personal rhythm."""

import numpy as np
from numpy.random import Generator

from airsig_sdk.simulation.curves import scatter, wander
from airsig_sdk.simulation.strokes import Strokes
from airsig_sdk.simulation.writing_styles import WritingStyle

# A glyph is its aims in order: (x + iy in heights of a small letter, half turns on the way there, lifted).
Glyph = list[tuple[complex, float, bool]]

LETTERS = {
    "a": [(0.9 + 1j, -0.2), (0, 0.6), (0.9 + 1j, 0.5), (0.9, 0.3)],
    "b": [(0.7 + 2.4j, 0.4), (0.2, 0.4), (0.9 + 1j, 0.6), (0.6 + 0.6j, 0.6)],
    "c": [(0.8 + 1j, -0.3), (0.3, 0.9)],
    "d": [(0.8 + 1j, -0.2), (0, 0.6), (0.9 + 2.3j, 0.4), (0.9, 0.2)],
    "e": [(0.8 + 1j, 0.5), (0.3, 0.9)],
    "f": [(0.7 + 2.3j, 0.4), (0.2 - 1.4j, 0.2), (0.3 + 0.3j, 0.7)],
    "g": [(0.8 + 1j, -0.2), (0, 0.6), (0.9 + 1j, 0.5), (0.4 - 1.6j, -0.3), (0.6 + 0j, -0.7)],
    "h": [(0.7 + 2.4j, 0.4), (0.2, 0.2), (0.9 + 1j, -0.4), (1.0, 0.1)],
    "i": [(0.4 + 1j, 0.4), (0.4, 0.3)],
    "k": [(0.6 + 2.3j, 0.3), (0.2, 0.1), (1 + 1.1j, -0.3), (0.3 + 0.5j, -0.4), (1.1, 0.2)],
    "l": [(0.8 + 2.4j, 0.4), (0.3, 0.5)],
    "m": [(0.3 + 1j, 0), (0.3, -0.2), (0.9 + 1j, -0.3), (0.9, -0.2), (1.5 + 1j, -0.3), (1.5, 0.1)],
    "n": [(0.3 + 1j, 0), (0.3, -0.2), (1 + 1j, -0.4), (1, 0.1)],
    "o": [(0.7 + 1j, -0.2), (0.2, 0.8), (0.7 + 1.1j, 0.9)],
    "p": [(0.4 + 1j, 0.3), (0.2 - 1.4j, 0), (0.9 + 1j, -0.3), (0.4, -0.8)],
    "r": [(0.3 + 1.2j, 0.3), (0.9 + 0.9j, 0.3), (0.9, 0.4)],
    "s": [(0.7 + 1.1j, 0.3), (0.9 + 0.2j, 0.1), (0.1, -0.5)],
    "u": [(0.3 + 1j, 0.3), (0.3, 0.3), (1 + 1j, 0.4), (1, 0.3)],
    "v": [(0.2 + 1j, 0), (0.5, 0.1), (1 + 1.1j, 0.3)],
    "y": [(0.2 + 1j, 0.2), (0.3, 0.3), (1 + 1j, 0.4), (0.4 - 1.6j, -0.3), (0.7 + 0j, -0.7)],
    "z": [(0.1 + 1j, 0), (1 + 1j, 0.1), (0, 0), (1.1, -0.1)],
}
COMMON_LETTERS = [*LETTERS, *"aeeeiilnors"]


def invent(rng: Generator, style: WritingStyle) -> Strokes:
    """A new person's signature, starting at 0 and measured in heights of a small letter."""
    length = np.clip(style.strokes * rng.lognormal(0, 0.35), 12, 80)
    aims, bends, lifted = map(np.array, zip(*_name(rng, style, length), strict=True))
    moves = np.diff(aims + 0.12 * scatter(rng, len(aims)))
    count, width = len(moves), style.width * rng.lognormal(0, 0.2)
    moves *= np.exp(0.2 * wander(rng, np.arange(count) / 5).real)
    moves = (moves.real + rng.normal(0.15, 0.2) * moves.imag) * width + 1j * moves.imag
    bends = np.pi * (bends[1:] * rng.uniform(0.6, 1.2) + rng.normal(0, 0.15, count))
    # Isochrony: a long stroke is mostly drawn faster, and only a little for longer.
    effort = (abs(moves) / np.median(abs(moves)) + 0.1) ** rng.uniform(0.2, 0.5) * (0.8 + 0.15 * abs(bends))
    beat_s = style.stroke_s * rng.lognormal(0, 0.17)
    waits = lifted[1:] | (rng.random(count) < 0.06)
    return Strokes(
        moves=moves * np.exp(1j * rng.normal(0.04, 0.08)),
        bends=bends,
        beats=beat_s * effort * rng.lognormal(0, 0.15, count),
        overlaps=rng.uniform(0.33, 0.46) * rng.lognormal(0, 0.12, count),
        pauses=waits * beat_s * rng.lognormal(-1.5, 1, count),
        lifted=lifted[1:],
        places=np.arange(count, dtype=float),
    )


def _name(rng: Generator, style: WritingStyle, length: float) -> Glyph:
    """Glyphs set from left to right until there are `length` strokes, and perhaps a flourish."""
    built_of_bars = rng.random() < style.bars_chance
    lift_chance, spacing = rng.beta(1.2, 1.5), rng.uniform(0, 0.5)
    name: Glyph = []
    left = 0.0
    while len(name) < length:
        new_word = not name or rng.random() < 0.12
        glyph = _character(rng) if built_of_bars else _capital(rng) if new_word else _letter(rng)
        lifted = bool(name) and (built_of_bars or new_word or rng.random() < lift_chance)
        glyph[0] = (glyph[0][0], 0.0 if lifted else glyph[0][1], lifted)
        name += [(left + aim, bend, up) for aim, bend, up in glyph]
        left += style.advance * (max(aim.real for aim, _, _ in glyph) + spacing)
    if rng.random() < 0.3:
        back = complex(left * rng.uniform(0, 0.7), rng.normal(-0.3, 1))
        name += [(back, rng.normal(0, 0.3), rng.random() < 0.5), (left + 1j * back.imag, 0.0, False)]
    return [*name, (name[-1][0] + complex(rng.uniform(0.4, 1.5), rng.normal(0.3, 0.5)), 0.2, False)]


def _letter(rng: Generator) -> Glyph:
    return [(aim, bend, False) for aim, bend in LETTERS[COMMON_LETTERS[rng.integers(len(COMMON_LETTERS))]]]


def _capital(rng: Generator) -> Glyph:
    """Tall sweeps up and down, straight or looped."""
    count = rng.integers(3, 7)
    high = (np.arange(count) + rng.integers(2)) % 2
    x = np.linspace(0, 1, count) + rng.uniform(0, 1.4, count)
    aims = rng.uniform(0.8, 1.4) * (x + 1j * (2.4 * high + rng.normal(0, 0.5, count)))
    bends = rng.normal(rng.normal(0, 0.45), 0.35, count)
    return list(zip(aims, bends, [False] * count, strict=True))


def _character(rng: Generator) -> Glyph:
    """Bars, posts and sweeps that fill a square from the top down, as in Chinese."""
    glyph: Glyph = []
    for height in np.linspace(3, 1, rng.integers(3, 6)):
        aim = complex(rng.uniform(0, 2), rng.normal(height, 0.4))
        glyph.append((aim, rng.normal(0, 0.2), rng.random() < 0.55))
        for move in rng.choice([1.5 + 0.3j, 1.5 + 0.3j, -1.7j, -1 - 1.2j, 0.8 - 0.8j], rng.integers(1, 3)):
            aim += move * rng.lognormal(0, 0.35)
            glyph.append((aim, rng.normal(-0.05, 0.25), False))
    return glyph
