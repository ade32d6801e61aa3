"""Run notebooks and save their outputs: `python notebooks/refresh.py [NOTEBOOK ...]`."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from combexact.files import write_text

FOLDER = Path(__file__).parent
WIDGET = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def refresh(path: Path) -> None:
    """Run the notebook, and keep what reads well without a kernel and is the same on every run."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, coalesce_streams=True).execute(cwd=FOLDER)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)
    write_text(path, nbformat.writes(notebook) + "\n")


if __name__ == "__main__":
    for notebook_path in map(Path, sys.argv[1:] or sorted(FOLDER.glob("*.ipynb"))):
        print(notebook_path.name)
        refresh(notebook_path)
