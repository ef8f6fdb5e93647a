"""Usage: check.py EXPECTED COMMAND...

Runs an example, and compares what it prints with EXPECTED, line by line. There, {LOW:HIGH} stands
for a number in that range and {} for any text. A line that starts with ? may be absent, and " || "
stands between the forms that a line may take.
"""

import re
import subprocess
import sys
from pathlib import Path

NUMBER = r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
RANGE = re.compile(r"\{([-+.\de]+):([-+.\de]+)\}")


def matches(expected: str, printed: str) -> bool:
    texts = RANGE.split(expected)[::3]
    pattern = NUMBER.join(".*".join(map(re.escape, text.split("{}"))) for text in texts)
    found = re.fullmatch(pattern, printed)
    return found is not None and all(
        float(low) <= float(number) <= float(high)
        for number, (low, high) in zip(found.groups(), RANGE.findall(expected), strict=True)
    )


def main(path: Path, command: list[str]) -> None:
    run = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
    print(run.stdout)
    if run.returncode != 0:
        sys.exit("The example failed.")
    expected = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    if not expected:
        sys.exit(f"Write what the example should print into {path}.")
    printed = run.stdout.splitlines()
    for wanted in expected:
        forms = wanted.removeprefix("?").split(" || ")
        if printed and any(matches(form, printed[0]) for form in forms):
            del printed[0]
        elif not wanted.startswith("?"):
            sys.exit(f"Expected: {wanted}\nPrinted:  {printed[0] if printed else 'no more'}")
    if printed:
        sys.exit(f"Not expected: {printed[0]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
