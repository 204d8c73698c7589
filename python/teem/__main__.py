"""The `teem` command, which runs in the package's native module."""

import signal
import sys

from teem import _native


def main() -> int:
    """Runs the command with the arguments of the process, and returns its exit code."""
    # Python's handler only sets a flag, which native code never reads. An ignored SIGINT stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
