from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from desktop_app.engine.dicom.write import Roi, SyntheticPatient, save
from desktop_app.gui.panels.viewer import slice_view
from desktop_app.gui.panels.viewer.colour_bar import ColourBar
from desktop_app.gui.state import patient as patient_state
from desktop_app.plots.slices.planes import AXIAL, CORONAL, SAGITTAL
from tests.engine.dicom.phantoms import PATIENT, box, square, trio
from tests.gui.cases import POSITIONS, command, ct, form, pixels, records, scanner_grid, show, two_boxes

Align, Modifier, LEFT = Qt.AlignmentFlag, Qt.KeyboardModifier, Qt.MouseButton.LeftButton
EDGES = {
    Align.AlignLeft | Align.AlignVCenter: (-1, 0),
    Align.AlignRight | Align.AlignVCenter: (1, 0),
    Align.AlignTop | Align.AlignHCenter: (0, -1),
    Align.AlignBottom | Align.AlignHCenter: (0, 1),
}


@pytest.fixture
def viewer(window):
    return window.case_panels.viewer


@pytest.fixture
def view(window):
    return window.state.patient.view


@pytest.fixture
def shown(window, settle, tmp_path, qtbot, view):
    """The ramp of dose on a CT whose HU are 2x + y."""
    show(window, settle, tmp_path, [*two_boxes(), *ct(PATIENT, lambda mm: mm @ (2, 1, 0))])
    view.move(np.array([8.0, 0, 4]))
    wait_for_paint(qtbot, window)


def wait_for_paint(qtbot, window):
    views = window.case_panels.viewer.views.values()
    qtbot.waitUntil(lambda: all(pixels(each).any() for each in views))


def pixel_of(each, view, point_mm):
    return QPointF(*each.camera(view.scene.value).to_pixels(each.plane.project(point_mm))).toPoint()


def colour_at(each, view, point_mm):
    place = pixel_of(each, view, point_mm)
    return pixels(each)[place.y(), place.x()]


def scroll(each, place, turn, modifier=Modifier.NoModifier):
    still = (Qt.MouseButton.NoButton, modifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(each, QWheelEvent(place, place, QPoint(), QPoint(0, turn), *still))


def drag(qtbot, each, start, end, button=LEFT):
    qtbot.mousePress(each, button, pos=start)
    qtbot.mouseMove(each, end)
    qtbot.mouseRelease(each, button, pos=end)


def test_the_letters_lie_where_the_anatomy_is_in_every_position(
    window, settle, tmp_path, qtbot, viewer, view, monkeypatch
):
    """Bone, dose and a contour lie to the patient's left, front and head: +x, −y and +z in DICOM."""
    corner_mm = np.array([20.0, -20, 20])

    def cube(mm):
        return (np.abs(mm - corner_mm) < 9).all(axis=-1)

    for position in POSITIONS:
        patient, grid = SyntheticPatient(position, position, position=position), scanner_grid(position)
        mark = Roi("Mark", [square(z, (10, 30), (-30, -10)) for z in range(12, 29, 4)], (255, 0, 255))
        body = Roi("Body", [square(z, (-38, 38), (-38, 38)) for z in range(-36, 37, 4)])
        dosed = trio(body, mark, field=lambda mm: 40.0 * cube(mm), grid=grid, patient=patient)
        save(tmp_path / position, [*dosed, *ct(patient, lambda mm: 2000 * cube(mm) - 1000, grid)])
    window.open(tmp_path)
    settle()
    letters = {}
    monkeypatch.setattr(
        slice_view, "write", lambda _, __, align, text, *___: letters.update({text: EDGES.get(align)})
    )
    for position in POSITIONS:
        window.state.patient.select_patient(position)
        settle()
        assert f"·  {position}  ·" in window.case_panels.banner.patient.text()
        view.move(corner_mm)
        wait_for_paint(qtbot, window)
        for plane, sides in ((AXIAL, "LA"), (CORONAL, "LS"), (SAGITTAL, "AS")):
            each, letters = viewer.views[plane], {}
            view.restyle(wash=False, isodose=False, crosshair=False)
            plain = pixels(each)
            view.restyle(wash=True)
            bone, washed = (plain == 255).all(axis=-1), (pixels(each) != plain).any(axis=-1)
            contour = (plain[..., [0, 2]].min(axis=-1) - plain[..., 1]) > 120
            for found in (bone, washed, contour):
                offset = np.argwhere(found).mean(axis=0)[::-1] - (each.width() / 2, each.height() / 2)
                expected = np.add(*(letters[side] for side in sides)) * 20
                assert offset * each.camera(view.scene.value).pixel_mm == pytest.approx(expected, abs=2)
            for side, opposite in ("LR", "AP", "SI"):
                assert letters.get(side, (0, 0)) == tuple(np.negative(letters.get(opposite, (0, 0))))


def test_a_click_moves_the_other_views_and_reads_hu_and_dose(shown, qtbot, viewer, view):
    assert viewer.readout.text() == "CT 16 HU   ·   42.80 Gy (107.0% of Rx)"
    qtbot.mouseClick(viewer.views[CORONAL], LEFT, pos=pixel_of(viewer.views[CORONAL], view, (-20, 0, 25)))
    assert view.cursor_mm.value == pytest.approx([-20, 0, 25], abs=0.5)
    x, y, z = view.cursor_mm.value
    assert f"CT {2 * x + y:.0f} HU   ·   {40 + 0.3 * x + 0.1 * z:.2f} Gy" in viewer.readout.text()
    qtbot.mouseClick(viewer.views[AXIAL], LEFT, pos=pixel_of(viewer.views[AXIAL], view, (5, 30, 0)))
    assert view.cursor_mm.value == pytest.approx([5, 30, z], abs=0.5)
    qtbot.mouseMove(viewer.views[AXIAL], QPoint(1, 1))
    assert viewer.readout.text() == "No image   ·   Outside the dose grid"


def test_window_presets_set_the_greys(shown, window, viewer, view):
    view.restyle(wash=False, isodose=False)
    for name, level, width in (("Brain", 40, 80), ("Lung", -600, 1500), ("Bone", 400, 1800)):
        command(window, name)
        grey = 255 * (0.5 + (2 * 30 - 20 - level) / width)
        assert colour_at(viewer.views[AXIAL], view, (30, -20, 4)) == pytest.approx([grey] * 3, abs=4)


def test_scroll_zoom_pan_and_ruler(shown, qtbot, viewer, view):
    axial, scene = viewer.views[AXIAL], view.scene.value
    place = pixel_of(axial, view, (20, 5, 4))
    for turn in (120, 60, 60, -120):
        scroll(axial, place, turn)
    qtbot.keyClick(viewer.views[SAGITTAL], Qt.Key.Key_Down)
    assert view.cursor_mm.value.tolist() == [4, 0, 8]
    fitted_mm = axial.camera(scene).pixel_mm
    scroll(axial, place, 360, Modifier.ControlModifier)
    assert axial.camera(scene).pixel_mm == pytest.approx(fitted_mm / 1.25**3)
    assert (pixel_of(axial, view, (20, 5, 4)) - place).manhattanLength() <= 2
    before = pixel_of(axial, view, (20, 5, 4))
    drag(qtbot, axial, QPoint(50, 50), QPoint(30, 60), Qt.MouseButton.MiddleButton)
    assert pixel_of(axial, view, (20, 5, 4)) - before == QPoint(-20, 10)
    viewer.tools.commands["Ruler"].trigger()
    drag(qtbot, axial, pixel_of(axial, view, (0, -5, 8)), pixel_of(axial, view, (20, 10, 8)))
    assert axial.ruler_length_mm() == pytest.approx(25, abs=0.3)
    scroll(axial, place, 120)
    assert axial.ruler_length_mm() is None
    viewer.tools.commands["Fit"].trigger()
    assert axial.camera(scene).pixel_mm == fitted_mm


def test_structures_are_toggled_and_centred_and_the_hottest_point_is_found(shown, window, viewer, view):
    structures, axial = window.case_panels.structures, viewer.views[AXIAL]
    view.restyle(wash=False, isodose=False, crosshair=False)
    red, green, _ = colour_at(axial, view, (0, 2, 4))
    assert red - green > 50
    structures.tree.topLevelItem(0).setCheckState(0, Qt.CheckState.Unchecked)
    assert np.ptp(colour_at(axial, view, (0, 2, 4))) == 0
    assert [trace.label for trace in window.case_panels.dvh.chart.visible()] == ["Half"]
    structures.tree.setCurrentItem(structures.tree.topLevelItem(1))
    structures.buttons["Go to"].click()
    assert view.cursor_mm.value == pytest.approx([15, 0, 5], abs=0.1)
    viewer.tools.commands["Hottest point"].trigger()
    assert view.cursor_mm.value == pytest.approx([45, 44, 45])
    assert "66.80 Gy" in viewer.readout.text()


def test_with_no_ct_the_dose_shows_alone_from_the_chosen_level(window, settle, tmp_path, qtbot, viewer, view):
    show(window, settle, tmp_path, two_boxes())
    view.move(np.zeros(3))
    wait_for_paint(qtbot, window)
    assert viewer.readout.text() == "No image   ·   40.00 Gy (100.0% of Rx)"
    viewer.tools.commands["Display…"].trigger()
    form(window).floor.setValue(100)
    form(window).levels.setText("")
    axial = viewer.views[AXIAL]
    assert colour_at(axial, view, (12, -14, 0)).any()
    assert not colour_at(axial, view, (8, -16, 0)).any()
    form(window).unit.setCurrentText("Gy")
    form(window).levels.setText("30")
    on_line = [colour_at(axial, view, (-100 / 3 - 2 * y / 3, y, 0)).any() for y in np.arange(-30, -5, 0.25)]
    assert np.mean(on_line) > 0.4
    assert viewer.findChild(ColourBar).isVisible()


def test_a_view_is_exported(shown, viewer, choose, tmp_path):
    viewer.views[AXIAL].actions()[-1].trigger()
    choose(tmp_path / "axial.png")
    assert QImage(str(tmp_path / "axial.png")).size() == viewer.views[AXIAL].size()


@pytest.mark.parametrize("step", ["_load", "_read_image", "_compute"])
def test_a_late_result_never_shows_under_the_next_patient(
    window, settle, tmp_path, qtbot, viewer, view, monkeypatch, step
):
    for name, level in (("A", 10), ("B", 20), ("C", 30)):
        patient = SyntheticPatient(name, name)
        save(tmp_path, [*trio(box(f"Box {name}"), field=level, patient=patient), *ct(patient, level)])
    window.open(tmp_path)
    settle()
    state, panels = window.state.patient, window.case_panels
    waiting, release, work = Event(), Event(), getattr(patient_state, step)

    def slow(*given):
        result = work(*given)
        waiting.set()
        release.wait(30)
        return result

    def on_show():
        """Whose image, dose, structures and DVH are in the panels."""
        scene = view.scene.value
        layers = [layer for layer in (scene.image, scene.dose) if layer] if scene else []
        levels = [layer.at(np.zeros((1, 3)))[0] for layer in layers]
        levels += [trace.curve.mean_gy for trace in panels.dvh.chart.content.traces]
        names = [row["Structure"] for row in records(panels.dvh.table)]
        names += [row.text(0) for row in panels.structures.tree.findItems("Box", Qt.MatchFlag.MatchContains)]
        return ["ABC"[round(level / 10) - 1] for level in levels] + [name[-1] for name in names]

    seen = []
    for value in (state.patient_id, state.contents, state.dvhs, view.scene):
        value.watch(lambda _: seen.extend((state.patient_id.value, each) for each in on_show()))
    assert on_show() == ["A"] * 5
    with monkeypatch.context() as patch:
        patch.setattr(patient_state, step, slow)
        panels.cases.list.setCurrentIndex(panels.cases.model.index(1))
        assert (on_show(), viewer.views[AXIAL].isVisible()) == ([], False)
        qtbot.waitUntil(waiting.is_set)
    panels.cases.list.setCurrentIndex(panels.cases.model.index(2))
    settle()
    release.set()
    window.state.jobs.shut_down()
    QApplication.processEvents()
    assert (panels.banner.patient.text()[0], on_show()) == ("C", ["C"] * 5)
    assert {pair for pair in seen if pair[0] != pair[1]} == set()
