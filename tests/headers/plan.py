"""Given every header, writes a Makefile that shows each one to compile alone.

To save parsing, a header is preceded only by others that it includes anyway, which give it nothing
new: a precompiled base, and then a chain in which each header includes the one before.
"""

import re
import sys
from functools import cache
from pathlib import Path

BASES = """core/error grammar/rule_set formula/formula core/eigen formula/evaluator model/prior
    posterior/posterior vae/sequence_vae model/problem search/engine search/latent/space"""


@cache
def closure(header: str) -> frozenset[str]:
    text = Path("include/sympost", header + ".hpp").read_text(encoding="utf-8")
    included = re.findall(r"^#include <sympost/(.*)\.hpp>", text, re.MULTILINE)
    return frozenset({header}.union(*map(closure, included)))


def rule(chain: list[str], base: str | None) -> str:
    name = chain[-1] + ".pch"
    lines = " ".join(f"'#include <sympost/{header}.hpp>'" for header in chain)
    return (
        f"all: {name}\n{name}: {base + '.pch' if base else ''}\n"
        f"\tmkdir -p $(@D) && printf '%s\\n' {lines} >$@.h\n"
        "\t./compile $(^:%=-include-pch %) -x c++-header $@.h -o $@"
    )


def main(paths: list[str]) -> None:
    bases = BASES.split()  # by rising size
    for first in bases:
        print(rule([first], None))  # clang loses macros along a chain of precompiled headers
    headers = {path.removeprefix("include/sympost/").removesuffix(".hpp") for path in paths}
    left = sorted(headers - set(bases), key=lambda header: (-len(closure(header)), header))
    base = {h: next((b for b in reversed(bases) if b in closure(h)), None) for h in left}
    while left:
        chain = left[:1]
        for header in left[1:]:
            if base[header] == base[chain[0]] and header in closure(chain[0]):
                chain.insert(0, header)
        print(rule(chain, base[chain[0]]))
        left = [header for header in left if header not in chain]


if __name__ == "__main__":
    main(sys.argv[1:])
