"""Starts the command that the wheel carries."""

import os
import subprocess
import sys

from ._transport import BUNDLED


def main() -> None:
    if not os.path.exists(BUNDLED):
        sys.exit("this copy of ijfw_wasm has no command: install the wheel for your platform")
    command = [BUNDLED, *sys.argv[1:]]
    if sys.platform == "win32":  # where exec does not wait
        sys.exit(subprocess.call(command))
    os.execv(BUNDLED, command)


if __name__ == "__main__":
    main()
