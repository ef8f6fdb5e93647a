"""The manual's code and the notebook run."""

import re
from pathlib import Path

import nbclient
import nbformat

ROOT = Path(__file__).parents[2]


def test_the_manual() -> None:
    Path("examples").symlink_to(ROOT / "examples")
    for page in ["README.md", "docs/python.md"]:
        code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
        assert "sympost.fit" in code
        exec(re.sub(r"seconds=\d+", "evaluations=300", code), {})


def test_the_notebook() -> None:
    notebook = nbformat.read(ROOT / "examples/notebooks/tour.ipynb", as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import sympost._progress as p"))
    notebook.cells[0].source += "; p.QUIET_SECONDS = 0"
    folder = {"metadata": {"path": ROOT / "examples/notebooks"}}
    nbclient.NotebookClient(notebook, resources=folder).execute()
    outputs = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    assert {"text/plain": ""} in outputs  # the line of progress, erased
    pages = [out["text/html"] for out in outputs if "<math" in out.get("text/html", "")]
    assert len(pages) == 2 and all("<svg" in page for page in pages)
