"""The `sympost` command."""

import os
import signal
import sys

from . import _core


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(_core.run_program([os.fsencode(word) for word in sys.argv[1:]]))


if __name__ == "__main__":
    main()
