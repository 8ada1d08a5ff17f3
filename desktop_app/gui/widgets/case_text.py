"""How a case is named on screen."""

from desktop_app.engine.dicom.case import Case


def who(case: Case) -> str:
    return "  ".join(dict.fromkeys(filter(None, [case.patient_id, case.patient_name]))) or "No patient id"


def dose_name(case: Case) -> str:
    if case.doses:
        return " · ".join(filter(None, [case.plan_label, case.dose_label]))
    part = case.structure_set or (case.images[0] if case.images else None)
    return f"No dose · {part.label}" if part and part.label else "No dose"
