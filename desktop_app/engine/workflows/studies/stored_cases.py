"""A study as a source of cases. Its metrics come from the stored curves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from desktop_app.engine.cohort.measured import (
    Measured,
    find_structure,
    is_mixed,
    planned_fraction_gy,
    spellings,
    with_reasons,
)
from desktop_app.engine.dicom.choices import AS_FILED
from desktop_app.engine.dosimetry.dvh import Dvh
from desktop_app.engine.dosimetry.metrics import Kind, Reading, evaluate
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, warning
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spatial.names import Spatial
from desktop_app.engine.spelling import key, listed
from desktop_app.engine.study.curves import read_names, read_structure
from desktop_app.engine.study.database import Database, Study
from desktop_app.engine.study.features import add_features, read_features, revisions
from desktop_app.engine.study.linked_files import check_files
from desktop_app.engine.study.name_map import Aliases, aliases_of, read_map
from desktop_app.engine.study.patients import StoredCourse, StoredPatient, read_cases, read_patients
from desktop_app.engine.workflows.case_values import (
    Chosen,
    Wanted,
    caveats,
    lacking,
    treated_cases,
    undecided,
)

if TYPE_CHECKING:
    from desktop_app.engine.workflows.dvh import LoadedCase

Ready = list[tuple[StoredPatient, StoredCourse]]
BATCH = 250


def _fraction_gy(course: StoredCourse) -> float | None:
    return planned_fraction_gy(course.prescription_gy, course.fractions, not course.alpha_beta_gy)


class _Finder:
    """Finds a structure among a patient's. Most patients have the same names as another."""

    def __init__(self, db: Database, structure: str, aliases: Mapping[str, Iterable[str]]) -> None:
        self._structure = structure
        mapped = spellings(structure, aliases_of(read_map(db)))
        self.aliases = {structure: [*mapped, *spellings(structure, aliases)]}
        self._known: dict[tuple[str, ...], int | Finding] = {}

    def place(self, names: Iterable[str]) -> int | Finding:
        own = tuple(names)
        if own not in self._known:
            try:
                self._known[own] = find_structure(self._structure, own, self.aliases)
            except InputError as problem:
                self._known[own] = problem.finding
        return self._known[own]


@dataclass(frozen=True)
class StudyCases:
    study: Study

    def structures(self) -> list[str]:
        """Under their standard names, where they are mapped."""
        with self.study.reading() as db:
            mapped = {key(local): standard for local, standard in read_map(db).items()}
            counts: Counter[str] = Counter()
            for name, count in db.execute("SELECT name, count(*) FROM structures GROUP BY name"):
                counts[mapped.get(key(name), name)] += count
        spelled: dict[str, str] = {}
        merged: Counter[str] = Counter()
        for name, count in counts.most_common():
            merged[spelled.setdefault(key(name), name)] += count
        return [name for name, _ in merged.most_common()]

    def patients(self) -> list[str]:
        with self.study.reading() as db:
            return [
                id_ for patient, id_ in db.execute("SELECT patient, id FROM patients") if patient == key(id_)
            ]

    def aliases(self) -> Aliases:
        with self.study.reading() as db:
            return aliases_of(read_map(db))

    def mixed_fractionation(self) -> bool:
        with self.study.reading() as db:
            fractions_gy = [_fraction_gy(one.course) for one in read_patients(db) if one.course]
        return is_mixed(list(filter(None, fractions_gy)))

    def recipe_keys(self) -> dict[str, object]:
        return {"study": str(self.study.path)}

    def _ready(self, db: Database, keys: set[str], changed: Iterable[str]) -> tuple[Ready, list[Finding]]:
        """The patients whose curves can be used, and why the others' cannot."""
        own, stale = [one for one in read_patients(db) if one.key in keys], set(changed)
        findings = undecided([one.id for one in own if one.undecided])
        for ids, cause in (
            ([one.id for one in own if one.pending], "The import of {} is not finished"),
            ([one.id for one in own if one.key in stale], "Files of {} have changed since the import"),
            ([one.id for one in own if one.failed and not one.course], "The import of {} failed"),
        ):
            if ids:
                said = f"{cause.format(listed(ids))}, so their dose is not used."
                findings.append(warning("Cases", said, "Import again, and see what it lists."))
        ready = [(one, one.course) for one in own if one.course and one.ready and one.key not in stale]
        return ready, findings

    def measure(
        self, wanted: Wanted, ids: Iterable[str], progress: Progress = SILENT
    ) -> tuple[dict[str, Measured], list[Finding]]:
        keys = set(map(key, ids))
        changed, measured = check_files(self.study, keys, progress.part(0, 0.2)).changed, {}
        spatial, lacking_rows = wanted.spatial, defaultdict[str, dict[str, int]](dict)
        texts = {name: str(metric) for name, (_, metric) in spatial.items()}
        with self.study.reading() as db:
            ready, findings = self._ready(db, keys, changed)
            names, conformity, seen = read_names(db), wanted.conformity, revisions(db)
            finders = {
                name: _Finder(db, name, wanted.aliases)
                for name in {name for name, _ in wanted.metrics.values()}
            }
            for patient, course in progress.part(0.2, 0.25 if spatial else 1).over(
                ready, "reading the stored DVHs"
            ):
                rows, own = names[patient.key]
                places = {name: finder.place(own) for name, finder in finders.items()}
                read = {
                    place: read_structure(db, rows[place], course, conformity)
                    for place in places.values()
                    if isinstance(place, int)
                }
                kept = {place: read_features(db, rows[place]) for place in read} if spatial else {}
                readings = {}
                for predictor, (name, metric) in wanted.metrics.items():
                    place = places[name]
                    if isinstance(place, Finding):
                        readings[predictor] = Reading(None, (place,))
                        continue
                    dvh, volume_cc, found = read[place]
                    if isinstance(metric, Spatial):
                        reading = Reading(kept[place].get(texts[predictor]))
                        if reading.value is None:
                            lacking_rows[patient.key][predictor] = rows[place]
                    else:
                        bare = Reading(volume_cc if metric.kind is Kind.VOLUME else None)
                        reading = evaluate(metric, dvh) if dvh else bare
                    readings[predictor] = with_reasons(name, reading, found, patient.findings)
                # A file of the patient's failed, but not one of the course: that is a caveat here.
                about = tuple(
                    replace(one, severity=Severity.WARNING) if one.severity is Severity.ERROR else one
                    for one in patient.findings
                )
                measured[patient.key] = Measured(
                    patient.id, course.dose, readings, _fraction_gy(course), course.synthetic, about
                )
        if lacking_rows:
            aliases = {name: finder.aliases[name] for name, finder in finders.items()}
            needed = {name: spatial[name] for own in lacking_rows.values() for name in own}
            fresh = self._from_files(
                Wanted(dict(needed), aliases), lacking_rows, seen, progress.part(0.25, 1)
            )
            for key_, found_now in fresh.items():
                measured[key_] = replace(measured[key_], readings={**measured[key_].readings, **found_now})
        return measured, [*findings, *caveats(measured.values())]

    def _from_files(
        self,
        wanted: Wanted,
        rows: Mapping[str, Mapping[str, int]],
        seen: Mapping[str, int],
        progress: Progress,
    ) -> dict[str, dict[str, Reading]]:
        """Spatial predictors that are not stored yet. `rows` has their structures, by patient and name.

        They are stored a batch at a time, so that a cancel loses little, unless the study cannot be written.
        """
        courses, found = list(self.courses(rows)[0].items()), {}
        for start in range(0, len(courses), BATCH):
            batch = dict(courses[start : start + BATCH])
            part = progress.part(start / len(courses), (start + len(batch)) / len(courses))
            for patient, each in zip(batch, wanted.measure(list(batch.values()), part), strict=True):
                found[patient] = {name: each.readings[name] for name in rows[patient]}
            with suppress(InputError), self.study.appending() as db:
                for patient in batch:
                    values = defaultdict[int, dict[str, float]](dict)
                    for name, reading in found[patient].items():
                        if reading.value is not None:
                            values[rows[patient][name]][str(wanted.metrics[name][1])] = reading.value
                    for structure, own in values.items():
                        add_features(db, patient, seen[patient], structure, own)
        return found

    def dvhs(
        self, structure: str, ids: Iterable[str], progress: Progress = SILENT
    ) -> tuple[dict[str, Dvh], list[Finding]]:
        keys = set(map(key, ids))
        changed, found = check_files(self.study, keys, progress.part(0, 0.2)).changed, {}
        with self.study.reading() as db:
            ready, findings = self._ready(db, keys, changed)
            names, finder = read_names(db), _Finder(db, structure, {})
            for patient, course in progress.part(0.2, 1).over(ready, "reading the stored DVHs"):
                rows, own = names[patient.key]
                place = finder.place(own)
                if isinstance(place, int) and (dvh := read_structure(db, rows[place], course)[0]):
                    found[patient.key] = dvh
        return found, [*findings, *lacking(structure, [one.id for one, _ in ready if one.key not in found])]

    def courses(self, ids: Iterable[str]) -> tuple[dict[str, Chosen], list[Finding]]:
        with self.study.reading() as db:
            stored = [one for one in read_cases(db, dict.fromkeys(map(key, ids))) if not one.by_hand.lost]
        return treated_cases(
            (case, one.choices.get(case.key, AS_FILED)) for one in stored for case in one.cases
        )

    def loaded(self, wanted: Wanted, patient: str) -> "LoadedCase | None":
        """None too if the files are gone or have changed."""
        from desktop_app.engine.workflows.dvh import load_case

        course, check = self.courses([patient])[0].get(key(patient)), check_files(self.study, {key(patient)})
        if course is None or check.changed or check.missing:
            return None
        with self.study.reading() as db:
            finders = {name: _Finder(db, name, wanted.aliases) for name, _ in wanted.metrics.values()}
        loaded = load_case(
            *course, {alias for name, finder in finders.items() for alias in finder.aliases[name]}
        )
        places = {
            name: finder.place(one.name for one in loaded.structures) for name, finder in finders.items()
        }
        renamed = {
            key(name): replace(loaded.structures[place], name=name)
            for name, place in places.items()
            if isinstance(place, int)
        }
        return replace(loaded, structures=tuple(renamed.values()))
