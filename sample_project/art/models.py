"""The ships, rocks and ornaments. Ships are seen from +Z; the player's points along +X, and the others along -X."""
import math
from pathlib import Path

import numpy as np

from glb import Material, Solid, ball, grid, lathe, plate, surface, torus, write
from noise import fractal

PAINT = Material("paint", (0.85, 0.87, 0.9), 0.1, 0.35)
TRIM = Material("trim", (0.9, 0.22, 0.04), 0.1, 0.4)
STEEL = Material("steel", (0.16, 0.17, 0.2), 0.7, 0.4)
GLASS = Material("glass", (0.02, 0.2, 0.35), 0.3, 0.1, (0.0, 0.16, 0.3))
FLAME = Material("flame", (0, 0, 0), 0, 1, (0.25, 0.8, 1.0))
EYE = Material("eye", (0, 0, 0), 0, 1, (1.0, 0.85, 0.3))
STONE = Material("stone", (1, 1, 1), 0, 0.9)


def ship(folder: Path) -> None:
    body = lathe([(-0.8, 0), (-0.8, 0.17), (-0.3, 0.27), (0.35, 0.2), (1.15, 0)], 8)
    wing = plate([(-0.7, 0.1), (0.25, 0.1), (-0.6, 0.8), (-0.9, 0.8)], 0.12)
    tip = lathe([(-1.0, 0), (-0.95, 0.07), (-0.4, 0.07), (0.05, 0)], 6).moved((0, 0.8, 0))
    fin = plate([(-0.75, 0.1), (-0.2, 0.1), (-0.8, 0.55), (-0.95, 0.55)], 0.06).moved(turn=(90, 0, 0))
    engine = lathe([(-1.0, 0), (-1.0, 0.13), (-0.5, 0.15), (-0.2, 0)], 8).moved((0, 0.26, 0.06))
    flame = lathe([(-1.55, 0), (-1.1, 0.1), (-1.0, 0.1)], 8).moved((0, 0.26, 0.06))
    canopy = ball(6).moved((0.25, 0, 0.15), (0.36, 0.13, 0.14))
    write(folder / "ship.glb", [(PAINT, body + wing.mirrored(1)), (TRIM, tip.mirrored(1) + fin),
                                (STEEL, engine.mirrored(1)), (GLASS, canopy), (FLAME, flame.mirrored(1))])


def drone(folder: Path) -> None:
    body = lathe([(-0.6, 0), (-0.25, 0.33), (0.25, 0.33), (0.6, 0.12), (0.6, 0)], 6)
    claw = plate([(-0.85, 0.5), (0.1, 0.2), (0.55, 0.3), (0.15, 0.72)], 0.16)
    eye = ball(5).moved((-0.15, 0, 0.26), 0.15)
    write(folder / "drone.glb", [(PAINT, claw.mirrored(1)), (STEEL, body), (EYE, eye)])


def gunship(folder: Path) -> None:
    body = lathe([(-0.9, 0), (-0.7, 0.35), (0.2, 0.55), (0.9, 0.4), (0.9, 0)], 8).moved(scale=(1, 1, 0.7))
    armour = plate([(-0.5, 0.3), (1.0, 0.3), (1.15, 0.95), (0.1, 0.85)], 0.3)
    barrel = lathe([(-1.15, 0), (-1.15, 0.08), (-0.3, 0.08), (-0.3, 0.14), (0.4, 0.14), (0.4, 0)], 6)
    lamp = ball(5).moved((-0.3, 0, 0.3), (0.26, 0.14, 0.12))
    write(folder / "gunship.glb", [(PAINT, body + armour.mirrored(1)),
                                   (STEEL, barrel.moved((0, 0.55, 0.15)).mirrored(1)), (EYE, lamp)])


def mothership(folder: Path) -> None:
    hull = lathe([(-1.6, 0), (-1.2, 0.9), (0.4, 1.4), (2.2, 1.1), (2.8, 0.5), (2.8, 0)], 10).moved(scale=(1, 1, 0.6))
    jaw = plate([(-3.2, 1.2), (-0.4, 0.9), (2.4, 1.1), (1.6, 2.5), (-1.0, 2.3)], 0.7)
    spine = plate([(1.0, 2.0), (2.2, 1.3), (3.4, 3.1)], 0.3)
    ring = torus(0.75, 0.13).moved((-0.1, 0, 0.8), turn=(0, 90, 0))
    lamps = ball(4).moved((-1.7, 1.55, 0.3), 0.16) + ball(4).moved((-0.6, 1.7, 0.35), 0.16) + \
        ball(4).moved((0.5, 1.8, 0.35), 0.16)
    core = ball(8).moved((-0.1, 0, 0.7), 0.6)
    write(folder / "mothership.glb", [(PAINT, jaw.mirrored(1)), (STEEL, hull + spine.mirrored(1)), (TRIM, ring),
                                      (EYE, core + lamps.mirrored(1))])


def shaded(solid: Solid, dark: tuple[float, ...], light: tuple[float, ...], share: np.ndarray) -> Solid:
    """One colour for each triangle, between two."""
    colors = np.array(dark) + (np.array(light) - dark) * np.clip(share, 0, 1)[:, None]
    return Solid(solid.triangles, colors=np.repeat(colors[:, None], 3, axis=1))


def rock(folder: Path) -> None:
    points = ball(6).triangles
    lumpy = Solid(points * (0.25 + 0.55 * fractal(points * 1.4 + 9, 3))[..., None])
    share = fractal(lumpy.triangles.mean(axis=1) * 5, 2) * 2 - 0.5
    write(folder / "rock.glb", [(STONE, shaded(lumpy, (0.16, 0.13, 0.12), (0.5, 0.42, 0.36), share))])


def cave(folder: Path) -> None:
    """A floor and a ceiling that repeat every 48 m along X. The game is played at z = 0."""
    period = 48
    x, z = np.meshgrid(np.arange(-72, 73, 1.5), np.arange(-9, 4.6, 1.5), indexing="ij")
    around = 2 * math.pi * x / period

    def wall(seed: float) -> Solid:
        sample = np.stack([2.6 * np.cos(around) + seed, 2.6 * np.sin(around), z * 0.22 + seed], axis=-1)
        height = 9 * (fractal(sample, 3) - 0.5) - 7.9 - 0.14 * np.maximum(z, 0)**2 - 0.1 * np.minimum(z, 0)
        height[:, 0] -= 6
        return grid(np.stack([x, np.minimum(height, -4.6), z], axis=-1))

    both = wall(3.0) + wall(11.0).moved(scale=(1, -1, 1))
    share = (9.5 - np.abs(both.triangles[..., 1].mean(axis=1))) / 4.5
    write(folder / "cave.glb", [(STONE, shaded(both, (0.05, 0.04, 0.11), (0.42, 0.27, 0.4), share))])


def gem(folder: Path) -> None:
    cut = lathe([(-0.5, 0), (0.12, 0.5), (0.2, 0.5), (0.42, 0.28), (0.42, 0)], 8).moved(turn=(0, 0, 90))
    write(folder / "gem.glb", [(Material("gem", (1, 1, 1), 0.3, 0.2), cut)])


def knot(folder: Path) -> None:
    def center(angle: float) -> np.ndarray:
        radius = 0.42 + 0.17 * math.cos(3 * angle)
        return np.array([radius * math.cos(2 * angle), radius * math.sin(2 * angle), 0.22 * math.sin(3 * angle)])

    def point(along: float, around: float) -> list[float]:
        angle, turn = 2 * math.pi * along, 2 * math.pi * around
        forward = center(angle + 1e-4) - center(angle - 1e-4)
        side = np.cross(forward, (0, 0, 1))
        up = np.cross(forward, side)
        offset = side / np.linalg.norm(side) * math.cos(turn) + up / np.linalg.norm(up) * math.sin(turn)
        return list(center(angle) + 0.11 * offset)

    write(folder / "knot.glb", [(Material("gold", (1.0, 0.72, 0.3), 1, 0.22), surface(point, 120, 14))])


def plinth(folder: Path) -> None:
    profile = [(0, 0), (0, 0.62), (0.1, 0.62), (0.16, 0.48), (0.84, 0.44), (0.9, 0.58), (1, 0.58), (1, 0)]
    write(folder / "plinth.glb",
          [(Material("marble", (0.8, 0.78, 0.74), 0, 0.5), lathe(profile, 12).moved(turn=(0, 0, 90)))])


def basin(folder: Path) -> None:
    profile = [(0, 0), (0, 2.1), (0.55, 2.5), (0.7, 2.5), (0.7, 2.3), (0.25, 1.6), (0.12, 0)]
    write(folder / "basin.glb",
          [(Material("slate", (0.1, 0.12, 0.15), 0, 0.45), lathe(profile, 20).moved(turn=(0, 0, 90)))])


def rings(folder: Path) -> None:
    bands = [lathe([(0, inner), (-0.004, outer), (0.004, outer), (0, inner)], 64).moved(turn=(0, 0, 90))
             for inner, outer in ((0.66, 0.8), (0.82, 1.02), (1.06, 1.16))]
    write(folder / "rings.glb",
          [(Material("ice", (0.75, 0.66, 0.5), 0, 0.9, (0.2, 0.17, 0.12)), bands[0] + bands[1] + bands[2])])


def orbit(folder: Path) -> None:
    write(folder / "orbit.glb", [(Material("line", (0, 0, 0), 0, 1, (0.07, 0.1, 0.17)), lathe(
        [(0, 0.998), (-0.002, 1), (0, 1.002), (0.002, 1), (0, 0.998)], 128, True).moved(turn=(0, 0, 90)))])


def make(folder: Path) -> None:
    for model in (ship, drone, gunship, mothership, rock, cave, gem, knot, plinth, basin, rings, orbit):
        model(folder)
