"""Looks for the mistake in the machine code of each Triton expression of golden/errata.json.

It needs Triton and nvdisasm, and no GPU. TRITON_PTXAS_PATH and TRITON_PTXAS_BLACKWELL_PATH choose
the assembler.
"""

import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget

ERRATA = Path(__file__).parents[2] / "golden/errata.json"

MODULE = """import triton
import triton.language as tl

@triton.jit
def kernel(inputs, out):
    lane = tl.arange(0, 32)
    x = tl.load(inputs + lane)
    y = tl.load(inputs + 32 + lane)
    z = tl.load(inputs + 64 + lane)
    tl.store(out + lane, {code})
"""


def instructions_of(module: str, input_type: str, target: str, folder: Path) -> str:
    source = triton.compiler.ASTSource(
        importlib.import_module(module).kernel,
        {"inputs": "*" + input_type, "out": "*i32"},
    )
    gpu = GPUTarget("cuda", int(re.sub(r"\D", "", target)), 32)
    cubin = folder / "kernel.cubin"
    cubin.write_bytes(
        triton.compile(source, target=gpu, options={"num_warps": 1}).asm["cubin"]
    )
    listing = subprocess.check_output(["nvdisasm", "--print-code", cubin], text=True)
    return "".join(f"{each}; " for each in re.findall(r"\*/\s+(.*?) ?;", listing))


def count_missing(folder: Path) -> int:
    os.environ["TRITON_CACHE_DIR"] = str(folder / "cache")
    sys.path.append(str(folder))
    errata = json.loads(ERRATA.read_text())["errata"]
    missing = 0
    for name, erratum in errata.items():
        met = erratum.get("triton")
        if not isinstance(met, dict):
            continue
        # Triton reads a kernel's source from its file.
        module = name.replace("-", "_")
        (folder / f"{module}.py").write_text(MODULE.format(code=met["code"]))
        importlib.invalidate_caches()
        for target in met["targets"]:
            code = instructions_of(module, met["input_type"], target, folder)
            is_there = re.search(met["machine_code"], code) is not None
            missing += not is_there
            print("found  " if is_there else "MISSING", name, target)
    return missing


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(count_missing(Path(scratch)) > 0)
