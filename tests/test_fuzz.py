"""Valid files, changed at random. Each must give a result or a finding, in bounded time and memory.

`python -m tests.test_fuzz ROUNDS` goes on for longer than the tests do.
"""

import copy
import faulthandler
import json
import random
import re
import resource
import subprocess
import sys
import traceback
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.image import load_image
from desktop_app.engine.dicom.write import save
from desktop_app.engine.dosimetry.metrics import parse_metric
from desktop_app.engine.errors import InputError
from desktop_app.engine.study.model_file import DOCUMENT, load_model, save_model
from desktop_app.engine.study.recipe import read_recipe, write_recipe
from desktop_app.engine.workflows.dvh import case_dvhs
from desktop_app.engine.workflows.patients import Patient
from desktop_app.engine.workflows.predict import Forecaster
from desktop_app.engine.workflows.train import train_from_files
from tests.engine.dicom.phantoms import PATIENT, centred_grid, dvhs, trio
from tests.gui.cases import ct
from tests.recipes import recipe_for, synthetic_columns, trained

SECONDS, BYTES = 60, 6 * 2**30
NUMBERS = (0, -1, 1, 2, 0.5, 1e-9, 1e4, 1e30, -1e30, 65535)
WORDS = (
    "",
    "nan",
    "inf",
    "x0",
    "é",
    "1,5",
    '"',
    "=",
    "(",
    "%",
    "\n",
    ";",
    "\0",
    "9" * 400,
    *map(str, NUMBERS),
)
GRID = centred_grid(spacing=(10, 10, 10), shape=(5, 5, 7))
METRICS = ("D95%[Gy]", "V20Gy[cc]", "gEUD(8)[Gy]", "Mean[Gy] EQD2(3)", "D0.1cc[%]")


def garbled(text, dice):
    tokens = re.findall(r"[\d.]+|\w+|.", text, re.S)
    for at in dice.sample(range(len(tokens)), dice.randint(1, 2)):
        tokens[at] = dice.choice((*WORDS, dice.choice(tokens), tokens[at] * 2))
    return "".join(tokens)


def dicom(folder):
    def attempt(dice):
        datasets = [*trio(grid=GRID), *ct(PATIENT, 0, GRID)]
        elements = [each for dataset in datasets[:4] for each in dataset.iterall()]
        identifiers = [each.value for each in elements if each.VR == "UI"]
        for each in dice.sample([each for each in elements if each.VR in ("DS", "IS", "US", "UI", "CS")], 2):
            choices = {"UI": identifiers, "CS": ("", "X"), "DS": NUMBERS}.get(each.VR, (0, 1, 2, 65535))
            if each.VM > 1:
                each.value[dice.randrange(each.VM)] = dice.choice(choices)
            else:
                each.value = dice.choice((*choices, None))
        with TemporaryDirectory(dir=folder) as own:
            with suppress(ValueError, AttributeError, TypeError):
                save(Path(own), datasets)
            if dice.random() < 0.4 and (paths := sorted(Path(own).iterdir())):
                content = bytearray((path := dice.choice(paths)).read_bytes())
                content[dice.randrange(min(len(content), 2500))] = dice.randrange(256)
                path.write_bytes(content)
            for case in scan([Path(own)]).cases:
                with suppress(InputError):
                    load_image(case)
                case_dvhs(case).reading("Box", parse_metric(dice.choice(METRICS)))

    return attempt


def metrics(folder):
    case = dvhs(folder, trio(grid=GRID))
    return lambda dice: case.reading("Box", parse_metric(garbled(dice.choice(METRICS), dice)))


def recipes(folder):
    keys = {"sigma": {"x0": 0.1}, "threshold": 0.3, "eligibility": ["x1 > -9"], "learner": {"C": 1}}
    write_recipe(recipe_for(folder, synthetic_columns(40, 2), **keys), path := folder / "recipe.toml")
    text = path.read_text(encoding="utf-8")

    def attempt(dice):
        path.write_text(garbled(text, dice), encoding="utf-8")
        train_from_files(read_recipe(path))

    return attempt


def tables(folder):
    recipe, path = recipe_for(folder, synthetic_columns(24, 2), learner={"C": 1}), folder / "synthetic.csv"
    text = path.read_text(encoding="utf-8")

    def attempt(dice):
        path.write_text(garbled(text, dice), encoding="utf-8")
        list(read_table(path).columns())
        train_from_files(recipe)

    return attempt


def models(folder):
    contents, path = [], folder / "synthetic.isomodel"
    for kind in ("logistic", "svm", "tree"):
        save_model(trained(folder, synthetic_columns(40, 2), learner={"kind": kind}), path)
        with zipfile.ZipFile(path) as archive:
            contents.append({name: archive.read(name) for name in archive.namelist()})

    def places(node):
        for key in (
            list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
        ):
            yield node, key
            yield from places(node[key])

    def attempt(dice):
        members = dict(dice.choice(contents))
        found = list(places(document := json.loads(members[DOCUMENT])))
        (node, key), (other, its_key) = dice.sample(found, 2)
        node[key] = copy.deepcopy(dice.choice((*NUMBERS, None, "", [], other[its_key])))
        members[DOCUMENT] = json.dumps(document)
        if dice.random() < 0.3:
            target, source = dice.sample(sorted(members.keys() - {DOCUMENT}), 2)
            members[target] = members[source]
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        Forecaster(load_model(path)).predict([Patient("1", {"x0": 0.0, "x1": 0.0})])

    return attempt


def faults(rounds):
    for reader in (dicom, metrics, recipes, tables, models):
        with TemporaryDirectory() as folder:
            attempt = reader(Path(folder))
            for seed in range(rounds):
                faulthandler.dump_traceback_later(SECONDS, exit=True)
                try:
                    attempt(random.Random(seed))
                except (InputError, OSError):  # Both reach the user as a finding.
                    pass
                except Exception:  # noqa: BLE001
                    yield f"{reader.__name__}, seed {seed}: {traceback.format_exc(-2)}"


def test_no_changed_file_causes_a_fault():
    command = [sys.executable, "-m", "tests.test_fuzz", "60"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
    warnings.simplefilter("ignore")
    sys.exit("\n".join(faults(int(sys.argv[1]))) or 0)
