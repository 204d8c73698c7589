"""Shows a temporary snapshot in the window, in a process that can outlive its parent."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from teem import _native


def start_window(save_snapshot: Callable[[Path], None], options: Sequence[str]) -> subprocess.Popen[bytes]:
    """Starts `teem view` with `options`, on the snapshot that `save_snapshot` writes."""
    snapshot_path = Path(tempfile.mkdtemp(prefix="teem-")) / "snapshot.npz"
    try:
        save_snapshot(snapshot_path)
        # In its own session, the window does not receive the Ctrl-C that interrupts a notebook's cell.
        command = [sys.executable, "-P", "-m", __name__, str(snapshot_path), *options]
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except BaseException:
        shutil.rmtree(snapshot_path.parent)
        raise


def run_window(snapshot_path: Path, options: Sequence[str]) -> int:
    """Runs `teem view`, then deletes the snapshot and its directory. Returns the exit code."""
    try:
        return _native.run_command(["view", str(snapshot_path), *options])
    finally:
        snapshot_path.unlink()
        snapshot_path.parent.rmdir()


if __name__ == "__main__":
    sys.exit(run_window(Path(sys.argv[1]), sys.argv[2:]))
