"""The reports of a diagnosis pathway and of a ranking of therapies."""

from desktop_app.engine.cohort.column import text_of
from desktop_app.engine.workflows.diagnosis import Opened, Walk
from desktop_app.engine.workflows.patients import Patient
from desktop_app.engine.workflows.therapy import Ranking, Therapies
from desktop_app.report import diagnosis, therapy
from desktop_app.report.pdf import Pdf
from desktop_app.report.published_pdf import close_with
from desktop_app.report.wording import model_words


def _who(patient: str) -> str:
    return f"Patient {patient}" if patient else "No patient: typed values only"


def _values(*patients: Patient) -> str:
    values = {name: text_of(value) for each in patients for name, value in each.values.items() if value != ""}
    for case in filter(None, (each.case for each in patients)):
        values |= {n: f"{r.value:.4g} (DICOM)" for n, r in case.readings.items() if r.value is not None}
    return "; ".join(f"{name}: {value}" for name, value in values.items()) + "."


def pathway_pdf(opened: Opened, patient: str, found: Walk, decision: str) -> Pdf:
    pdf = Pdf(opened.pathway.name, _who(patient), any(model.synthetic for model in opened.models))
    pdf.table(diagnosis.walk_rows(found), ".2f")
    pdf.paragraph(f"The strategy is {found.strategy}. {diagnosis.ABOUT}", "muted")
    pdf.heading("The clinician's decision")
    pdf.paragraph(decision or "None is recorded.", "strong")
    pdf.heading("Values and models")
    pdf.paragraph(
        _values(*(one.patient for line in found.lines for one in (line.screened, line.tested) if one))
    )
    for line in found.lines:
        own = line.hypothesis
        for stage, name, used in (
            ("screening", own.screen, line.screened),
            ("second stage", own.confirm, line.tested),
        ):
            if used and used.forecast:
                model = opened.forecasters[name].model
                pdf.paragraph(
                    f"{own.name}, {stage}: threshold {model.threshold():.0%}. {model_words(model)}", "muted"
                )
    unasked = (each for line in found.lines for each in line.findings if each.subject not in line.needs)
    return close_with(pdf, unasked)


def therapy_pdf(therapies: Therapies, ranking: Ranking) -> Pdf:
    pdf = Pdf(therapy.title(therapies), therapy.patient_name(ranking), therapies.synthetic)
    pdf.paragraph(therapy.advice_words(ranking), "strong")
    pdf.table(therapy.ranking_rows(therapies, ranking))
    pdf.paragraph(_values(ranking.patient))
    pdf.heading("Average effects in the cohort")
    pdf.table(therapy.effect_rows(therapies))
    pdf.paragraph(therapy.effects_words(therapies), "muted")
    pdf.heading("Balance")
    pdf.table(therapy.balance_rows(therapies), ".2f")
    pdf.paragraph(therapy.BALANCE, "muted")
    pdf.heading("The models")
    pdf.table(therapy.model_rows(therapies))
    return close_with(pdf, [*ranking.findings, *therapies.findings])
