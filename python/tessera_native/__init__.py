"""Holds tessera's library and command, and finds cuFFT for them.

It is apart from the package `tessera` so that the command starts without importing numpy.
"""

import os
import signal
import sys
from pathlib import Path

FOLDER = Path(__file__).absolute().parent
LIBRARY = FOLDER / "libtessera.so"
COMMAND = FOLDER / "tessera"


def find_cufft() -> Path | None:
    """Returns the cuFFT that this build needs, from NVIDIA's wheels or else from a CUDA Toolkit.

    With None, the library still looks on the system's library path.
    """
    name = (FOLDER / "cufft_name.txt").read_text().strip()
    if not name:
        return None
    folders = [
        Path(entry, "nvidia", part, "lib") for entry in sys.path for part in ("cu13", "cufft")
    ]
    toolkits = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda")
    folders += [Path(toolkit, "lib64") for toolkit in toolkits if toolkit]
    return next((folder / name for folder in folders if os.access(folder / name, os.R_OK)), None)


def main() -> None:
    """Replaces this process by the `tessera` command."""
    if cufft := find_cufft():
        folders = (os.environ.get("LD_LIBRARY_PATH"), str(cufft.parent))
        os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(COMMAND, [str(COMMAND), *sys.argv[1:]])
