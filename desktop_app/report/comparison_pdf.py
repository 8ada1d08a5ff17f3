"""The report of a comparison of plans, and the charts that the window shares with it."""

from desktop_app.engine.advice.shelf import Shelf
from desktop_app.engine.dosimetry.constraints import ConstraintSet
from desktop_app.engine.dosimetry.difference import Difference
from desktop_app.engine.workflows.comparison import Comparison
from desktop_app.plots.difference import DifferenceChart
from desktop_app.plots.dvh import DvhChart
from desktop_app.plots.dvh_traces import Axes, Origin, Plot, Trace
from desktop_app.plots.style import legible
from desktop_app.report.comparison import ABOUT, constraint_rows, metric_rows, risk_rows
from desktop_app.report.pdf import Pdf
from desktop_app.report.published_pdf import close_with, patient_line


def differences(found: Comparison) -> list[Difference]:
    """Of each other plan from the first. They are worked out here, so call it in a job."""
    first, *others = (plan.loaded.dose for plan in found.plans if plan.loaded.dose)
    made = [Difference(first, other) for other in others]
    for each in made:
        each.values_gy  # noqa: B018
    return made


def draw_dvhs(chart: DvhChart, found: Comparison, other: int) -> DvhChart:
    traces = [
        Trace(
            place, f"{one.name}, {found.names[at]}", legible(one.colour), origin, one.dvh.curve, one.dvh.upper
        )
        for at, origin in ((0, Origin.SHOWN), (other, Origin.COMPARED))
        for place, one in enumerate(found.plans[at].planned.structures)
        if one.dvh
    ]
    caption = "Synthetic. " * found.case.synthetic + f"Dashed: {found.names[other]}"
    basis = next((one.dvh.basis for one in found.plans[0].planned.structures if one.dvh), None)
    chart.draw(Plot(traces, Axes(basis=basis), None, caption))
    chart.emphasise((), None)
    return chart


def draw_difference(
    chart: DifferenceChart, found: Comparison, other: int, difference: Difference, frame: int
) -> DifferenceChart:
    title = "Synthetic. " * found.case.synthetic + f"{found.names[other]} less {found.names[0]}"
    return chart.draw(difference, frame, found.plans[0].loaded.structures, title)


def comparison_pdf(
    found: Comparison, made: list[Difference], shelf: Shelf, constraints: ConstraintSet | None
) -> Pdf:
    pdf = Pdf("Plan comparison", patient_line(found.case), found.synthetic)
    pdf.paragraph(
        f"On the structures of {found.names[0]}. The set-up error is {found.plans[0].setup_mm:g} mm. {ABOUT}"
    )
    for other, difference in enumerate(made, 1):
        pdf.heading(f"{found.names[other]} against {found.names[0]}")
        if found.results:
            pdf.table(risk_rows(found, shelf, other))
        pdf.charts(draw_dvhs(DvhChart(), found, other), height=340)
        pdf.charts(
            draw_difference(DifferenceChart(), found, other, difference, difference.busiest_frame), height=300
        )
    if constraints and constraints.constraints:
        pdf.heading(f"Constraints: {constraints.name}")
        pdf.table(constraint_rows(found, constraints))
    pdf.heading("Metrics")
    pdf.table(metric_rows(found), ".2f")
    return close_with(pdf, found.findings)
