"""Writes a probe of a Triton kernel, with data from PyTorch. It needs both, and a GPU.

python triton_softmax.py softmax
gb10-cts run --probe softmax/probe.json
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import torch
import triton
import triton.language as tl

ROWS = 37
COLUMNS = 781


@triton.jit
def softmax(
    y: tl.tensor, x: tl.tensor, columns: tl.tensor, block: tl.constexpr
) -> None:
    column = tl.arange(0, block)
    place = tl.program_id(0) * columns + column
    row = tl.load(x + place, mask=column < columns, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(y + place, weights / tl.sum(weights, axis=0), mask=column < columns)


def main(folder: Path) -> None:
    folder.mkdir()
    os.environ["TRITON_CACHE_DIR"] = str(folder.resolve() / "cache")
    x = torch.randn(ROWS, COLUMNS, device="cuda")
    # One call leaves the kernel in the cache.
    softmax[(ROWS,)](torch.empty_like(x), x, COLUMNS, block=1024, num_warps=8)
    np.save(folder / "x.npy", x.cpu().numpy())
    np.save(folder / "y.npy", torch.softmax(x.cpu().double(), dim=1).numpy())

    probe = {
        "format_version": 1,
        "about": "A Triton softmax agrees with PyTorch, and stays inside its buffers.",
        "source": "cache",
        "kernel": "softmax",
        "page_edges": True,
        "launch": {"grid": ROWS},
        "arguments": [
            {
                "name": "y",
                "type": "f32",
                "expect": {"file": "y.npy"},
                "tolerance": {"relative": 1e-5},
            },
            {"name": "x", "type": "f32", "fill": {"file": "x.npy"}},
            {"name": "columns", "type": "s32", "value": COLUMNS},
        ],
    }
    (folder / "probe.json").write_text(json.dumps(probe, indent=2) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: triton_softmax.py NEW_FOLDER")
    main(Path(sys.argv[1]))
