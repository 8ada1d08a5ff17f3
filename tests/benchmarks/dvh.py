"""The DVH's accuracy on public data, and its speed and memory beside two other tools.

Run `python -m tests.benchmarks.dvh DATA PYDCM_PYTHON DICOMPYLER_PYTHON` on Linux. DATA is the reference data
folder; docs/dicom.md says how to make the two environments. It needs 3 GB of temporary disk space.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

RUNNER = Path(__file__).with_name("dvh_runner.py")
COMMAND = Path(sys.executable).with_name("isodrift")


def measured(*command):
    """The output, wall seconds, CPU seconds and peak MB of a process."""
    with TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, command
        output.seek(0)
        return output.read().decode(), wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def one_case(folder, pythons):
    own = None
    for tool, python in pythons.items():
        output, _, _, megabytes = measured(python, "-P", RUNNER, tool, "warm", folder)
        count, wall, cpu = map(float, output.split())
        own = own or (wall, cpu)
        print(
            f"{folder.name}, {tool}: {count:.0f} DVHs, {wall:.3f} s ({wall / own[0]:.1f}x), "
            f"{cpu:.3f} CPU s ({cpu / own[1]:.1f}x), {megabytes:.0f} MB"
        )


def copy_patients(case, folder, numbers):
    """Each copy gets a Patient ID of its own, in place of the case's 123456."""
    for path in case.rglob("*.dcm"):
        before, found, after = path.read_bytes().partition(b"\x10\x00\x20\x00\x06\x00\x00\x00123456")
        assert found, path
        for number in numbers:
            (folder / f"{number:06}").mkdir(exist_ok=True)
            (folder / f"{number:06}" / path.name).write_bytes(before + found[:-6] + b"%06d" % number + after)


def command_on(folder, patients):
    output, wall, cpu, megabytes = measured(COMMAND, "dvh", folder, "--format", "csv")
    assert len({line.split(",")[0] for line in output.splitlines()[1:]}) == patients
    print(f"isodrift dvh, {patients} patients: {wall:.2f} s, {cpu:.2f} CPU s, {megabytes:.0f} MB")
    return wall, cpu


def many_patients(case, pydcm_python):
    with TemporaryDirectory() as name:
        folder = Path(name)
        copy_patients(case, folder, range(30))
        own = command_on(folder, 30)
        _, wall, cpu, _ = measured(pydcm_python, "-P", RUNNER, "pydcm", "batch", folder)
        print(
            f"pydcm, 30 patients: {wall:.1f} s ({wall / own[0]:.1f}x), {cpu:.1f} CPU s ({cpu / own[1]:.1f}x)"
        )
        copy_patients(case, folder, range(30, 300))
        command_on(folder, 300)


def accuracy(dicom):
    from tests.reference_cases import nelms_errors, planning_system_errors

    for test in ("1", "2", "2s"):
        errors = nelms_errors(dicom, test)
        print(f"Nelms test {test}: {sum(error > 0.03 for error in errors)} of {len(errors)} off by over 3%")
    shares, doses_gy = zip(*planning_system_errors(dicom), strict=True)
    print(f"Planning systems, {len(shares)} structures: within {max(shares):.1%} and {max(doses_gy):.2f} Gy")


if __name__ == "__main__":
    dicom = Path(sys.argv[1], "dicom")
    pythons = {"isodrift": sys.executable, "pydcm": sys.argv[2], "dicompyler": sys.argv[3]}
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    measured(COMMAND, "dvh", dicom / "varian_breast")  # Fills the cache of compiled kernels.
    for case in ("varian_breast", "eclipse_prostate"):
        one_case(dicom / case, pythons)
    many_patients(dicom / "varian_breast", pythons["pydcm"])
    # Last, since a child's peak memory starts at that of its parent.
    accuracy(dicom)
