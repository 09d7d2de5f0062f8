"""Plants defects through the compiler, and checks that one run names each of them and no other.

Options that it does not know go to `gb10-cts run`. With --offline there, it needs no GPU, and
checks only that each defect can be planted.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from plant import DEFECTS, Defect

HERE = Path(__file__).resolve().parent


def defective_toolkit(folder: Path, defects: list[Defect]) -> dict[str, str]:
    """The environment in which gb10-cts compiles with those defects."""
    nvcc = shutil.which("nvcc") or sys.exit("check-units: nvcc is not in PATH")
    programs = Path(nvcc).resolve().parent
    (folder / "lib64").mkdir()
    subprocess.run(
        [nvcc, "-shared", "-Xcompiler=-fPIC", "-cudart=none", f"{HERE}/nvrtc_shim.cpp"]
        + ["-o", f"{folder}/lib64/libnvrtc.so.13", "-lnvrtc", "-ldl"]
        + [f"-Xlinker=-rpath={programs.parent / name}" for name in ("lib64", "lib")],
        check=True,
    )
    (folder / "bin").symlink_to(programs)
    (folder / "planted").touch()
    return os.environ | {
        "CUDA_HOME": str(folder),
        "GB10_CTS_CACHE_DIR": str(folder / "cache"),
        "PLANT_DEFECTS": shlex.join([sys.executable, "-B", str(HERE / "plant.py")]),
        "DEFECTS_CHOSEN": " ".join(defect.name for defect in defects),
        "DEFECTS_LOG": str(folder / "planted"),
        "DEFECTS_PTXAS": str(programs / "ptxas"),
    }


def complaint_about(defect: Defect, faults: list[dict[str, Any]]) -> str:
    if len(faults) != 1:
        return f"{len(faults)} units of its SM are named"
    fault = faults[0]
    lanes = list(range(32)) if defect.lane is None else [defect.lane]
    if (fault["quarter"], fault["lanes"]) != (defect.quarter, lanes):
        return f"it is put on quarter {fault['quarter']}, lanes {fault['lanes']}"
    if not all(
        re.fullmatch(defect.named or defect.opcode, name)
        for name in fault["instructions"]
    ):
        return f"it is put on {fault['instructions']}"
    example = fault["example"]
    if example is None:
        return "" if defect.name == "checksum" else "it has no example"
    flipped = int(example["expected"], 16) ^ int(example["got"].split()[0], 16)
    # An mma's results are given in words.
    if defect.wrong_address is None and flipped not in (
        1 << defect.bit,
        1 << defect.bit % 32,
    ):
        return f"its example has the bits {flipped:#x} wrong"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="check-units", description=__doc__, allow_abbrev=False
    )
    names = [defect.name for defect in DEFECTS]
    parser.add_argument(
        "--only", action="append", choices=names, help="plant just this one"
    )
    parser.add_argument("--report", help="keep the report there")
    given, options = parser.parse_known_args()
    defects = [defect for defect in DEFECTS if defect.name in (given.only or names)]
    program = os.environ.get("GB10_CTS", HERE / "../../../build/bin/gb10-cts")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(given.report or Path(folder, "report.json"))
        path.unlink(missing_ok=True)
        environment = defective_toolkit(Path(folder), defects)
        status = subprocess.run(
            [program, "run", "--report", path, *options], env=environment, check=False
        ).returncode
        if status not in (0, 1):
            return status
        report = json.loads(path.read_text())
        planted = Path(folder, "planted").read_text().split()

    is_offline = report["settings"]["offline"]
    faulty = report.get("units", {}).get("faulty", [])
    missed = 0
    for defect in defects:
        complaint = "" if defect.name in planted else "it was planted in no kernel"
        if not complaint and not is_offline:
            complaint = complaint_about(
                defect, [fault for fault in faulty if fault["sm"] == defect.sm]
            )
        missed += bool(complaint)
        print(
            f"{defect.name:<18} {complaint or ('planted' if is_offline else 'named exactly')}"
        )
    accused = {fault["sm"] for fault in faulty} - {defect.sm for defect in defects}
    print(
        f"{len(defects) - missed} of {len(defects)}. Sound SMs that were accused: {sorted(accused)}"
    )
    return int(missed > 0 or bool(accused) or status != (0 if is_offline else 1))


if __name__ == "__main__":
    sys.exit(main())
