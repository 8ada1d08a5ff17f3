"""Which columns of a table could tell who a patient is. In doubt, a column could."""

import re
from collections.abc import Collection, Sequence

from desktop_app.engine.cohort import dates
from desktop_app.engine.cohort.column import Column, UnclearError, category_key
from desktop_app.engine.cohort.table import names_patients
from desktop_app.engine.spelling import key

_WORDS = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![^\W\dA-Z_])")
_PERSONAL = frozenset(
    [
        "id",
        "ids",
        "mrn",
        "uid",
        "nhs",
        "ssn",
        "bsn",
        "chi",
        "accession",
        "name",
        "names",
        "surname",
        "forename",
        "firstname",
        "lastname",
        "initials",
        "address",
        "street",
        "postcode",
        "postal",
        "zip",
        "zipcode",
        "city",
        "town",
        "phone",
        "telephone",
        "tel",
        "mobile",
        "email",
        "mail",
        "comment",
        "comments",
        "note",
        "notes",
        "remark",
        "remarks",
        "nom",
        "prenom",
        "prénom",
        "naam",
        "nombre",
        "vorname",
        "nachname",
    ]
)
_BIRTH = re.compile(r"birth|^(dob|yob|born|geb)$|geburt|geboorte|naissance|nacimiento|nascita")
_CODE = re.compile(
    r"yes|no|y|n|true|false|m|f|male|female|left|right|l|r|unknown|none|na|\?|pos(itive)?|neg(ative)?|[+-]"
    r"|[<>≤≥]=?\d{1,3}([.,]\d+)?|[cyp]{0,2}[tnmg][0-4x][a-d]?|(i{1,3}|iv)[a-c]?"
)
"""Categories that identify nobody, however few patients have them."""
LONG_NUMBER = 10_000
"""Whole numbers above this that mostly differ are record numbers, or dates written as numbers."""
LONGEST_CATEGORY = 60


def _words_of(text: str) -> list[str]:
    return [word.casefold() for word in _WORDS.findall(text)]


def _few_per_value(column: Column, texts: Collection[str], patients: Sequence[str]) -> bool:
    """Whether most of these texts belong to one patient each."""
    pairs = {(cell, patient) for cell, patient in zip(column.cells, patients, strict=True) if cell in texts}
    return 2 * len(texts) > len(pairs)


def why_identifying(column: Column, patients: Sequence[str], known: frozenset[str]) -> str:
    """Nothing for a column that is safe once its dates are shifted.

    `patients` is the key of each row's id. `known` holds the keys of ids and of the patients' names.
    """
    header = _words_of(column.name)
    if any(map(_BIRTH.search, header)):
        return "it holds dates of birth"
    try:
        values = set(column.dates() if column.kind == "date" else column.values()) - {""}
    except UnclearError:
        return "it is not clear how to read it"
    figures = [value for value in values if isinstance(value, float)]
    whole = all(figure.is_integer() for figure in figures)
    if whole and (names_patients(column.name) or not _PERSONAL.isdisjoint(header)):
        return "its name says that it identifies people or holds free text"
    if figures and whole:
        same = sum(
            category_key(text) == category_key(id_)
            for text, id_ in zip(column.texts(), patients, strict=True)
        )
        long = [figure for figure in figures if abs(figure) > LONG_NUMBER]
        filled = {patient for patient, cell in zip(patients, column.cells, strict=True) if cell != ""}
        dated = not {"date", "datum", "day"}.isdisjoint(header)
        if 2 * same > len(patients) > 2 or (long and dated) or 2 * len(long) > len(filled):
            return "it holds record numbers, or dates as numbers"
    texts = {text for text in values if isinstance(text, str) and not _CODE.fullmatch(key(text))}
    if any(not known.isdisjoint(map(key, (text, *re.split(r"[\s,;^/\\()]+", text)))) for text in texts):
        return "it holds patients' ids or names"
    if any(dates.parse(part, order) for text in texts for part in text.split() for order in dates.ORDERS):
        return "it holds dates among other values"
    if texts and (max(map(len, texts)) > LONGEST_CATEGORY or _few_per_value(column, texts, patients)):
        return "it holds free text"
    return ""
