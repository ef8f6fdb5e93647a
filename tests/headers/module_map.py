"""Usage: module_map.py HEADER... -- FOLDER...

Writes a Clang module with a submodule for each header. Under local submodule visibility each sees
only what it includes, so one compilation shows that every header compiles alone. The headers of
other libraries, which are looked for in the folders, get submodules so that they are parsed once.
"""

import re
import sys
from pathlib import Path

# Its `#pragma once` would hide it from every submodule but the first.
SHARED = ["boost/config.hpp"]
# Clang cannot merge what these two have in common, and one header includes them both.
TEXTUAL = "xtensor/"


def main(headers: list[Path], folders: list[str]) -> None:
    text = "".join(header.read_text(encoding="utf-8") for header in headers)
    names = sorted(set(re.findall(r"^#include <(.*)>", text, re.MULTILINE)))
    print("module all {")
    for number, name in enumerate(SHARED + names):
        found = [path for folder in folders if (path := Path(folder, name)).is_file()]
        if found and not name.startswith((TEXTUAL, "sympost/")):
            print(f'module other_{number} [system] {{ header "{found[0]}" export * }}')
    for number, header in enumerate(headers):
        print(f'module own_{number} {{ header "{header.resolve()}" export * }}')
    print("}")


if __name__ == "__main__":
    split = sys.argv.index("--")
    main([Path(name) for name in sys.argv[1:split]], sys.argv[split + 1 :])
