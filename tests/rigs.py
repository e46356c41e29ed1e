"""A camera and a projector, traced ray by ray. Lengths are in mm, with y up and z the height."""

from dataclasses import dataclass

import numpy as np

from fringes import TAU, grid


@dataclass
class Rig:
    """The camera looks straight down at the origin. The projector is turned in towards it."""

    turn: float = 15
    projector_distance: float = 650
    baseline: float = 175
    camera_distance: float = 800
    pixel_size: float = 0.4
    plane_period: float = 5
    angle: float = 0  # Of the baseline in the picture, as cudaftp reports it.
    gamma: float = 2.2
    shading: float = 0.5
    noise: float = 1
    shape: tuple = (480, 640)

    def points(self, surface):
        """Where each pixel's ray meets a height, or a function of x and y."""
        column, row = grid(self.shape)
        on_plane = self.pixel_size * np.stack([column - column.mean(), row.mean() - row])
        z = np.zeros(self.shape)
        for _ in range(12 if callable(surface) else 2):
            x, y = on_plane * (1 - z / self.camera_distance)
            z = surface(x, y) if callable(surface) else np.full(self.shape, float(surface))
        return x, y, z

    def photograph(self, surface, seed=0, full=255):
        x, y, z = self.points(surface)
        turn, angle = np.radians([self.turn, self.angle])
        beside = x * np.cos(angle) - y * np.sin(angle) - self.baseline
        below = self.projector_distance - z
        slide = (beside * np.cos(turn) + below * np.sin(turn)) / (
            below * np.cos(turn) - beside * np.sin(turn)
        )
        fringes = slide * np.hypot(self.baseline, self.projector_distance) / self.plane_period
        corner = self.pixel_size * np.hypot(*self.shape) / 2
        albedo = 1 - self.shading * (x**2 + y**2) / corner**2
        level = albedo * (0.55 + 0.4 * np.cos(TAU * fringes)) ** self.gamma
        level += np.random.default_rng(seed).normal(0, self.noise / 255, self.shape)
        return np.rint(full * level.clip(0, 1)).astype("u1" if full <= 255 else "<u2")


def mound(x, y):
    """50 mm high."""
    return 50 * np.exp(-((x - 8) ** 2 + (y + 5) ** 2) / 50**2)
