"""The form in which a user enters a published model."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QFormLayout, QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from desktop_app.engine.advice.formulas import KINDS
from desktop_app.engine.advice.published import CONVENTIONAL_GY, PublishedModel
from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.toml_file import checked
from desktop_app.engine.errors import InputError
from desktop_app.gui.widgets.boxes import row
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.wizards.fields import Choice, NumberField

TEXTS = {
    "name": ("Name", "Such as: Liver, first author and year"),
    "organ": ("Organ", ""),
    "endpoint": ("Endpoint", "With its grade, scale and time"),
    "contouring": ("Contour", "How the paper outlined the organ"),
    "eligibility": ("Meant for", "The paper's patients and treatment"),
    "source": ("Source", "Author and year"),
    "doi": ("DOI", "Optional"),
}
NUMBERS = {
    "n": "n",
    "m": "m",
    "td50_gy": "TD50 (Gy)",
    "d50_gy": "D50 (Gy)",
    "tcd50_gy": "TCD50 (Gy)",
    "gamma": "γ",
    "gamma50": "γ50",
    "s": "s",
    "percent_per_gy": "Rise (% per Gy)",
    "intercept": "Intercept",
    "alpha_beta_gy": "α/β (Gy)",
}
BY_KIND = {kind.model_fields["kind"].default: kind for kind in KINDS}


class Grid(QTableWidget):
    """Cells to type in. There is always an empty row at the end."""

    def __init__(self, name: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        super().__init__(len(rows) + 1, len(header))
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(list(header))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        for at, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                self.setItem(at, place, QTableWidgetItem(str(cell)))
        self.cellChanged.connect(lambda at, _: self.setRowCount(max(self.rowCount(), at + 2)))

    def texts(self) -> list[list[str]]:
        items = [
            [self.item(at, place) for place in range(self.columnCount())] for at in range(self.rowCount())
        ]
        rows = [[item.text().strip() if item else "" for item in each] for each in items]
        return [each for each in rows if any(each)]


def typed_number(name: str, text: str) -> float:
    if (number := numbers.typed(text)) is None:
        raise InputError(name or "A row", f"'{text}' cannot be read as one number.")
    return number


class ModelForm(Form):
    def __init__(
        self, parent: QWidget, start: PublishedModel | None, keep: Callable[[PublishedModel], object]
    ) -> None:
        about = (
            "Enter the parameters as the paper gives them. "
            "The model is then offered for every case that has its structure."
        )
        super().__init__(parent, "Published model", about, lambda: keep(self._entered()))
        self._start = given = start.model_dump() if start else {}
        formula = given.get("formula", {})
        self.texts = {
            name: QLineEdit(given.get(name, ""), placeholderText=hint) for name, (_, hint) in TEXTS.items()
        }
        ends = zip(("Lowest", "Highest"), given.get("fraction_gy", CONVENTIONAL_GY), strict=True)
        self.fractions = [NumberField(f"{end} dose per fraction", dose_gy) for end, dose_gy in ends]
        self.kind = Choice(
            "Formula", {name: kind.title for name, kind in BY_KIND.items()}, formula.get("kind")
        )
        self.structures = QLineEdit(
            ", ".join(formula.get("structures", ())), placeholderText="Such as: Parotid_L, Parotid_R"
        )
        self.numbers = {name: NumberField(title, formula.get(name)) for name, title in NUMBERS.items()}
        self.numbers["alpha_beta_gy"].setPlaceholderText("Empty for physical dose")
        terms = [(each["predictor"], each["coefficient"], each["form"]) for each in formula.get("terms", ())]
        self.terms = Grid("Terms", ("Like Heart Mean[Gy]", "Coefficient", "plain, root or log"), terms)
        answers = [
            (each["name"], *level) for each in formula.get("factors", ()) for level in each["levels"].items()
        ]
        self.factors = Grid("Risk factors", ("Factor", "Answer", "ln(odds ratio)"), answers)
        left, self._right = QFormLayout(), QFormLayout()
        for name, (title, _) in TEXTS.items():
            left.addRow(title, self.texts[name])
        left.addRow("Gy a fraction, from and to", row(*self.fractions))
        self._right.addRow("Formula", self.kind)
        self._parts: dict[str, QWidget] = {
            "structures": self.structures,
            **self.numbers,
            "terms": self.terms,
            "factors": self.factors,
        }
        for name, widget in self._parts.items():
            self._right.addRow(NUMBERS.get(name, name.capitalize()), widget)
        self.body.addLayout(row(left, self._right, growing=[left, self._right]))
        self.kind.currentIndexChanged.connect(self._show_fields)
        self._show_fields()
        self.resize(1000, 380)

    def _show_fields(self) -> None:
        for name, widget in self._parts.items():
            self._right.setRowVisible(widget, name in BY_KIND[self.kind.value].model_fields)

    def _formula(self) -> dict[str, Any]:
        """What the form does not show of the model that it started from is kept."""
        fields, old = BY_KIND[self.kind.value].model_fields, self._start.get("formula", {})
        given: dict[str, Any] = {name: field.number for name, field in self.numbers.items() if name in fields}
        given["structures"] = [
            name.strip() for name in self.structures.text().split(",") if name.strip()
        ] or None
        if "terms" in fields:
            limits = {each["predictor"]: {"limits": each["limits"]} for each in old.get("terms", ())}
            given["terms"] = [
                {
                    "predictor": name,
                    "coefficient": typed_number(name, text),
                    "form": form.lower() or "plain",
                    **limits.get(name, {}),
                }
                for name, text, form in self.terms.texts()
            ]
        levels: dict[str, dict[str, float]] = {}
        for name, answer, text in self.factors.texts() if "factors" in fields else ():
            levels.setdefault(name, {})[answer] = typed_number(name, text)
        given["factors"] = [{"name": name, "levels": each} for name, each in levels.items()]
        if given.get("percent_per_gy") == old.get("percent_per_gy"):
            given["interval"] = old.get("interval")
        return {"kind": self.kind.value} | {n: v for n, v in given.items() if n in fields and v is not None}

    def _entered(self) -> PublishedModel:
        given = {name: field.text().strip() for name, field in self.texts.items()}
        changed = {
            "fraction_gy": [field.number or 0 for field in self.fractions],
            "formula": self._formula(),
            "level": "own",
        }
        return checked(PublishedModel, self._start | given | changed, "The model")
