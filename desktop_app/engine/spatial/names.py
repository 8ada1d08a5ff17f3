"""The names of spatial predictors. A name holds all of its settings, so a recipe and a model do too.

A name is a structure, a measure with its argument, and any options: `Rectum map(3,12) centreline EQD2(3)`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files

from desktop_app.engine.dosimetry.metrics import Metric, split_predictor
from desktop_app.engine.dosimetry.radiobiology import Basis, Scale
from desktop_app.engine.errors import InputError

SIDE = 21
"""A map's rows, and its columns."""
ORDERS = ("100", "010", "001", "011", "110", "101", "111", "200", "020", "002", "300", "030", "003")
SURFACE_LEVELS_GY = range(5, 85, 5)
DVH_LEVELS = (2, *range(5, 100, 5), 98)


class Measure(StrEnum):
    MOMENT = "moment"
    MAP = "map"
    SURFACE = "surface"
    LATERAL = "lateral"
    LONGITUDINAL = "longitudinal"
    ECCENTRICITY = "eccentricity"
    RADIOMIC = "radiomic"
    DOSIOMIC = "dosiomic"


OF_LEVELS = (Measure.SURFACE, Measure.LATERAL, Measure.LONGITUDINAL, Measure.ECCENTRICITY)


@dataclass(frozen=True)
class Texture:
    """How an image or a dose is prepared for radiomics."""

    voxel_mm: float
    bin: float
    range: tuple[float, float]
    """Values beyond it are left out. Its lower end starts the first bin."""


TEXTURES = {Measure.RADIOMIC: Texture(2, 25, (-1000, 3000)), Measure.DOSIOMIC: Texture(2.5, 1, (0, 300))}


@dataclass(frozen=True)
class Spatial:
    measure: Measure
    argument: str
    centreline: bool = False
    basis: Basis | None = None
    texture: Texture | None = None

    def __str__(self) -> str:
        return f"{self.measure}({self.argument}){self.options}"

    @property
    def options(self) -> str:
        own = self.texture
        texture = (
            f" voxel({own.voxel_mm:g}) bin({own.bin:g}) range({own.range[0]:g},{own.range[1]:g})"
            if own
            else ""
        )
        return " centreline" * self.centreline + texture + f" {self.basis}" * bool(self.basis)

    @property
    def cell(self) -> tuple[int, int]:
        """A map's row and column, from 0."""
        row, column = map(int, self.argument.split(","))
        return row - 1, column - 1


_NUMBER = r"-?\d{1,6}(?:\.\d{1,6})?"
_OPTIONS = (
    rf"(?P<centreline> cent(?:re|er)line)?(?: voxel\((?P<voxel>{_NUMBER})\))?(?: bin\((?P<bin>{_NUMBER})\))?"
    rf"(?: range\((?P<low>{_NUMBER}), ?(?P<high>{_NUMBER})\))?"
    rf"(?: (?P<scale>eqd2|bed)\((?P<ratio>{_NUMBER})\))?"
)
_ONE = re.compile(
    rf"(?P<structure>.+) (?P<measure>{'|'.join(Measure)})\((?P<argument>[^()]{{1,40}})\){_OPTIONS}", re.I
)
_BLOCK = re.compile(rf"(.+) (DVH|moments|map|surface histogram|radiomics|dosiomics)({_OPTIONS})", re.I)


@cache
def feature_names() -> tuple[str, ...]:
    """By their IBSI tags."""
    lines = (files("resources") / "radiomics.txt").read_text(encoding="utf-8").splitlines()
    return tuple(name for line in lines if not line.startswith("#") for name in line.split())


def _argument(measure: Measure, text: str) -> str | None:
    """In its one spelling. None if the measure takes no such argument."""
    text = text.replace(" ", "").lower()
    if measure is Measure.MOMENT:
        return text if re.fullmatch("[0-3]{3}", text) and int(text) else None
    if measure is Measure.MAP:
        cell = [int(part) for part in text.split(",")] if re.fullmatch(r"\d+,\d+", text) else [0]
        return ",".join(map(str, cell)) if all(1 <= each <= SIDE for each in cell) else None
    if measure in OF_LEVELS:
        level = re.fullmatch(r"(\d+(?:\.\d+)?)gy", text)
        return f"{float(level[1]):g}Gy" if level else None
    return next((name for name in feature_names() if name.lower() == text), None)


@lru_cache(maxsize=65536)
def split_spatial(name: str) -> tuple[str, Spatial] | None:
    """The structure and the measure. None for any other name."""
    form = _ONE.fullmatch(" ".join(name.split()))
    if form is None:
        return None
    measure = Measure(form["measure"].lower())
    argument, texture = _argument(measure, form["argument"]), TEXTURES.get(measure)
    basis = Basis(Scale(form["scale"].upper()), float(form["ratio"])) if form["scale"] else None
    if texture:
        span = (float(form["low"]), float(form["high"])) if form["low"] else texture.range
        texture = Texture(float(form["voxel"] or texture.voxel_mm), float(form["bin"] or texture.bin), span)
    faults = (
        argument is None,
        form["centreline"] and measure not in (Measure.MAP, *OF_LEVELS),
        basis and (measure is Measure.RADIOMIC or float(form["ratio"]) <= 0),
        not texture and (form["voxel"] or form["bin"] or form["low"]),
        texture
        and not (
            0.3 <= texture.voxel_mm <= 20 and 0 < texture.range[1] - texture.range[0] <= 4096 * texture.bin
        ),
    )
    if any(faults):
        return None
    return form["structure"], Spatial(measure, argument or "", bool(form["centreline"]), basis, texture)


def split_computed(name: str) -> tuple[str, Metric | Spatial] | None:
    """Of any predictor that is computed from DICOM."""
    return split_spatial(name) or split_predictor(name)


def require_computed(names: Iterable[str]) -> None:
    if odd := [name for name in names if not split_computed(name)]:
        raise InputError(odd[0], "This is not a structure and a metric.", "Write it like Rectum V65Gy[%].")


def is_spatial(name: str) -> bool:
    """Whether it knows more than a histogram does."""
    parts = split_spatial(name)
    return parts is not None and parts[1].measure is not Measure.SURFACE


def map_of(name: str) -> str | None:
    """The block that a map's cell belongs to."""
    parts = split_spatial(name)
    return f"{parts[0]} map{parts[1].options}" if parts and parts[1].measure is Measure.MAP else None


def expanded(names: tuple[str, ...]) -> tuple[str, ...]:
    """A block, such as `Rectum DVH` or `Rectum map`, stands for all of its predictors."""
    found: list[str] = []
    for name in map(str.strip, names):
        block = _BLOCK.fullmatch(" ".join(name.split()))
        members = [f"{block[1]} {each}{block[3]}" for each in _members(block[2].lower())] if block else []
        if members and split_computed(members[0]):
            found += [
                f"{parts[0]} {parts[1]}" if (parts := split_spatial(each)) else each for each in members
            ]
        else:
            found.append(name)
    return tuple(found)


def _members(block: str) -> list[str]:
    cells = range(1, SIDE + 1)
    return {
        "dvh": lambda: [f"D{level}%[Gy]" for level in DVH_LEVELS],
        "moments": lambda: [f"moment({order})" for order in ORDERS],
        "map": lambda: [f"map({row},{column})" for row in cells for column in cells],
        "surface histogram": lambda: [f"surface({level}Gy)" for level in SURFACE_LEVELS_GY],
        "radiomics": lambda: [f"radiomic({name})" for name in feature_names()],
        "dosiomics": lambda: [
            f"dosiomic({name})" for name in feature_names() if not name.startswith("morph")
        ],
    }[block]()


def groups_of(names: list[str]) -> dict[str, list[int]]:
    """The places of each predictor, or of all of a map's cells, which act as one."""
    groups: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        groups.setdefault(map_of(name) or name, []).append(place)
    return groups


def whole_maps(names: list[str]) -> dict[str, list[int]]:
    """For each map that has every cell among the names, their places, row by row."""
    found = {}
    for block, places in groups_of(names).items():
        cells = {
            parts[1].cell: place
            for place in places
            if len(places) > 1 and (parts := split_spatial(names[place]))
        }
        if len(cells) == SIDE**2:
            found[block] = [cells[cell] for cell in sorted(cells)]
    return found


def source_of(metric: Spatial) -> Spatial:
    """What is computed once for all the measures that share it."""
    measure = Measure.MAP if metric.measure in OF_LEVELS else metric.measure
    return replace(metric, measure=measure, argument="")
