"""A synthetic male pelvis, in mm, with the prostate at the origin. Every organ is a stack of ellipses."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.dicom.geometry import Grid

SLICES_MM = np.arange(-69.0, 82.0, 3.0)
_TURN = np.linspace(0, 2 * np.pi, 40, endpoint=False)


@dataclass(frozen=True, eq=False)
class Organ:
    """On each slice, a centre (x, y) and two radii, which are 0 where the organ is absent."""

    centres: np.ndarray
    radii: np.ndarray
    squareness: float = 2.0

    @classmethod
    def ellipsoid(cls, centre: np.ndarray | tuple[float, ...], radii: np.ndarray) -> "Organ":
        width = np.sqrt(np.clip(1 - ((SLICES_MM - centre[2]) / radii[2]) ** 2, 0, 1))
        return cls(np.tile(centre[:2], (len(SLICES_MM), 1)), np.outer(width * (width > 0.15), radii[:2]))

    def contours_mm(self) -> list[np.ndarray]:
        circle = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
        outline = np.sign(circle) * np.abs(circle) ** (2 / self.squareness)
        return [
            np.column_stack([centre + radii * outline, np.full(len(_TURN), z)])
            for centre, radii, z in zip(self.centres, self.radii, SLICES_MM, strict=True)
            if radii[0] > 0
        ]

    def reach(self, grid: Grid) -> np.ndarray:
        """At each voxel of an axial grid: 0 at the organ's centre line, 1 at its surface, more outside."""
        z, y, x = axes_mm(grid)
        nearest = np.abs(z.ravel()[:, None] - SLICES_MM).argmin(axis=1)
        centres, radii = (
            part[nearest].T.astype(np.float32)[..., None, None] for part in (self.centres, self.radii)
        )
        across, deep = ((np.abs(at - centres[i]) + 1e-3) / (radii[i] + 1e-6) for i, at in enumerate((x, y)))
        return (across**self.squareness + deep**self.squareness) ** (1 / self.squareness)


def axes_mm(grid: Grid) -> tuple[np.ndarray, ...]:
    """The z, y and x of an axial grid's voxels, shaped to broadcast."""
    starts = grid.origin_mm[::-1]
    return np.ix_(
        *((start + nodes).astype(np.float32) for start, nodes in zip(starts, grid.nodes_mm, strict=True))
    )


@dataclass(frozen=True, eq=False)
class Pelvis:
    body_mm: np.ndarray
    prostate_mm: np.ndarray
    """Radii along x, y and z."""
    organs: dict[str, Organ]

    @classmethod
    def draw(cls, random: np.random.Generator) -> "Pelvis":
        body = np.array([168.0, 104.0]) * random.uniform(0.92, 1.05)
        prostate = np.array([23.0, 19.0, 21.0]) * random.uniform(0.82, 1.25) * random.uniform(0.95, 1.05, 3)
        z = SLICES_MM
        present = (z >= -random.uniform(36, 48)) & (z <= random.uniform(42, 63))
        radius = random.uniform(9, 17) * (0.7 + 0.45 * np.exp(-(((z - 12) / 34) ** 2)))
        behind = prostate[1] + random.uniform(0.3, 3) + radius + random.uniform(0.001, 0.007) * (z + 4) ** 2
        sideways = random.normal(0, 0.05) * z
        bladder = np.array([38.0, 32.0, 27.0]) * random.uniform(0.75, 1.08)
        hip = body[0] * 0.53
        organs = {
            "Body": Organ(np.zeros((len(z), 2)), np.outer(1 - (z / 520) ** 2, body), 2.6),
            "Prostate": Organ.ellipsoid(np.zeros(3), prostate),
            "Rectum": Organ(np.column_stack([sideways, behind]), np.outer(radius * present, [1.2, 1])),
            "Bladder": Organ.ellipsoid((0, -19, prostate[2] + bladder[2] - 3), bladder),
            "Femur_Head_L": Organ.ellipsoid((hip, -4, 12), np.full(3, 23.0)),
            "Femur_Head_R": Organ.ellipsoid((-hip, -4, 12), np.full(3, 23.0)),
        }
        return cls(body, prostate, organs)

    def grid(self, step_mm: float, slice_mm: float) -> Grid:
        """An axial grid that holds the whole body."""
        half = np.ceil((self.body_mm + 8) / step_mm).astype(int)
        frames = int(np.ceil(np.ptp(SLICES_MM) / slice_mm)) + 1
        shape = (frames, 2 * half[1] + 1, 2 * half[0] + 1)
        return Grid.regular([*(-half * step_mm), SLICES_MM[0]], (slice_mm, step_mm, step_mm), shape)

    def ct_hu(self, grid: Grid, random: np.random.Generator) -> np.ndarray:
        hu = np.full(grid.shape, -1000, np.float32)

        def paint(organ: Organ, *layers: tuple[float, float]) -> None:
            reach = organ.reach(grid)
            for depth, value in layers:
                hu[...] += (value - hu) * np.clip((depth - reach) * organ.radii.max() / 1.5 + 0.5, 0, 1)

        def blob(x: float, y: float, z: float, *radii: float) -> Organ:
            return Organ.ellipsoid((x, y, z), np.array(radii))

        hip, back = self.body_mm * (0.53, 0.78)
        muscle, bone = ((1, 48),), ((1, 780), (0.78, 260))
        paint(self.organs["Body"], (1, 20), (0.985, -105))
        for side in (-1, 1):
            paint(blob(side * hip * 0.9, back * 0.62, 0, 56, 32, 190), *muscle)
            paint(blob(side * hip * 1.2, -26, -10, 36, 44, 200), *muscle)
            paint(blob(side * (hip - 42), 4, -8, 9, 36, 52), *muscle)
            paint(blob(side * 22, -back - 2, 70, 21, 8, 90), *muscle)
            paint(blob(side * (hip - 21), -2, 32, 14, 42, 62), *bone)
            paint(blob(side * (hip - 28), 38, -34, 13, 17, 32), *bone)
            paint(blob(side * 20, -50, -10, 18, 9, 21), *bone)
            paint(blob(side * (hip + 30), 8, -42, 19, 20, 66), *bone)
        paint(blob(0, back + 4, 62, 24, 10, 62), *bone)
        for name in ("Femur_Head_L", "Femur_Head_R"):
            paint(self.organs[name], (1.12, 70), (1, 700), (0.9, 330))
        paint(self.organs["Bladder"], (1, 40), (0.9, 8))
        paint(self.organs["Prostate"], (1, 44))
        paint(self.organs["Rectum"], (1, 42), (0.62, -30))
        return hu + (hu > -900) * random.normal(0, 9, grid.shape)
