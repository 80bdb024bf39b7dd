import runpy
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def test_the_reference_is_what_the_docstrings_say():
    made = runpy.run_path(str(DOCS / "make_api.py"))["page"]()
    assert "`local_score(child, parents)`: The score of one family" in made
    assert made == (DOCS / "api.md").read_text(encoding="utf-8"), "Run: python docs/make_api.py"
