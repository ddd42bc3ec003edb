"""Repeatable value noise in three dimensions."""
import itertools

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float64]
LATTICE = np.random.RandomState(7).rand(32, 32, 32)


def smoothstep(low: float, high: float, values: Field) -> Field:
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def value_noise(points: Field) -> Field:
    cell = np.floor(points).astype(int)
    share = smoothstep(0, 1, points - cell)
    total = np.zeros(points.shape[:-1])
    for corner in itertools.product((0, 1), repeat=3):
        x, y, z = np.moveaxis((cell + corner) % 32, -1, 0)
        total += LATTICE[x, y, z] * np.where(corner, share, 1 - share).prod(axis=-1)
    return total


def fractal(points: Field, octaves: int = 5) -> Field:
    """From 0 to 1, and mostly near a half."""
    layers = sum(value_noise(points * 2.0**octave + 5.3 * octave) / 2**octave for octave in range(octaves))
    return np.asarray(layers) / (2 - 0.5**(octaves - 1))
