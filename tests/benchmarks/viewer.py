"""Times the viewer in the real window, on a synthetic 512x512x200 CT with 30 structures.

Run `python -m tests.benchmarks.viewer FOLDER [WIDTH HEIGHT]` with a display. The first run writes the case
into FOLDER and stops, so that every timed run starts with no engine library loaded.
"""

import gc
import sys
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from desktop_app.gui.theme import apply_theme
from desktop_app.gui.window import MainWindow

STEPS = 60


def write_case(folder):
    from desktop_app.engine.dicom.geometry import Grid
    from desktop_app.engine.dicom.write import Roi, SyntheticPatient, save

    random = np.random.default_rng(1)
    levels_mm = np.arange(200) * 2.0 - 200
    ct = Grid.regular((-250, -250, -200), (2, 0.98, 0.98), (200, 512, 512))
    x, y, _ = np.moveaxis(ct.frame_centres_mm(0), -1, 0)
    body = np.where(np.hypot(x / 190, y / 130) < 1, 30, -1000).astype(np.int16)
    hu = body + random.integers(-30, 30, ct.shape, np.int16)

    def ring(centre_mm, radii_mm, z_mm, points):
        angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
        wave = 1 + 0.03 * np.sin(7 * angles + z_mm / 15)
        xy = centre_mm[:2] + radii_mm[:2] * wave[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        return np.column_stack([xy, np.full(points, z_mm)])

    rois = [Roi("Body", [ring(np.zeros(2), np.array([190, 130]), z, 1000) for z in levels_mm], (0, 200, 0))]
    for number in range(1, 30):
        # Every structure is near the middle, so most slices timed meet most of them.
        centre, radii = random.uniform(-1, 1, 3) * (45, 35, 30), random.uniform(35, 85, 3)
        shares = {z: 1 - ((z - centre[2]) / radii[2]) ** 2 for z in levels_mm}
        rings = [ring(centre, radii * share**0.5, z, 250) for z, share in shares.items() if share > 0.01]
        rois.append(Roi(f"Organ {number}", rings, tuple(random.integers(40, 256, 3).tolist())))
    grid = Grid.regular((-200, -140, -200), 2.5, (160, 113, 161))
    points = np.stack([grid.frame_centres_mm(frame) for frame in range(160)])
    ripple = 1 + 0.05 * np.prod(np.cos(points / 14), axis=-1)
    dose_gy = 62 * ripple / (1 + (np.linalg.norm(points, axis=-1) / 115) ** 4)
    patient = SyntheticPatient("viewer", "BENCH-1")
    save(
        folder,
        [*patient.ct(ct, hu), patient.structure_set(rois), patient.plan(30, 60), patient.dose(grid, dose_gy)],
    )


def run_until(done):
    """Run the event loop, and return the longest time in ms for which it did not turn."""
    loop, timer, turns = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]
    timer.timeout.connect(lambda: (turns.append(time.perf_counter()), done() and loop.quit()))
    timer.start(2)
    loop.exec()
    return 1000 * np.diff(turns).max()


def time_slices(app, view):
    times_ms = []
    for key in [Qt.Key.Key_Up] * (STEPS // 2) + [Qt.Key.Key_Down] * (STEPS // 2):
        start = time.perf_counter()
        QTest.keyClick(view, key)
        app.processEvents()
        times_ms.append(1000 * (time.perf_counter() - start))
    median, high = np.percentile(times_ms, (50, 95))
    print(
        f"{view.plane.name:9}{view.width():5}x{view.height():<5} median {median:5.1f} ms, 95% {high:5.1f} ms"
    )


def main(folder, width=1366, height=730):
    if not folder.exists():
        write_case(folder)
        print("The case is written. Run this again to time it.")
        return
    app = QApplication([])
    apply_theme(app)
    gc.disable()
    window = MainWindow()
    window.resize(width, height)
    window.show()
    QTest.qWait(500)
    patient, start = window.state.patient, time.perf_counter()
    patient.open([folder])
    stall_ms = run_until(lambda: patient.view.scene.value and patient.view.scene.value.image)
    app.processEvents()
    print(f"First image after {time.perf_counter() - start:.2f} s")
    stall_ms = max(stall_ms, run_until(lambda: not window.state.jobs.running), run_until(lambda: True))
    print(f"DVHs after {time.perf_counter() - start:.2f} s; longest stall {stall_ms:.0f} ms")
    for maximise in (False, True):
        for plane, view in window.case_panels.viewer.views.items():
            patient.view.maximised.set(plane if maximise else None)
            patient.view.move(np.zeros(3))
            QTest.qWait(200)
            time_slices(app, view)
    window.state.jobs.shut_down()


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
