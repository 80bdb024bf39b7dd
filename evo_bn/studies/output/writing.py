"""Writing a study's tables, figures and page."""

import base64
import warnings
from pathlib import Path

from matplotlib import rc_context

from evo_bn.data.writing import write_table
from evo_bn.files import atomic
from evo_bn.studies.columns import Plan
from evo_bn.studies.output.figures import STYLE, Plot, plots
from evo_bn.studies.output.page import render
from evo_bn.studies.output.tables import Tables

REPORT = "report.html"


def write_reports(tables: Tables, title: str, plan: Plan, folder: Path) -> list[str]:
    """Returns the files' names."""
    names, images = [REPORT], []
    for name, table in vars(tables).items():
        if len(table):
            write_table(table, folder / f"{name}.csv")
            names.append(f"{name}.csv")
    with rc_context(STYLE), warnings.catch_warnings():
        # A name in a script that the font lacks, or too long for its panel, spoils only its own label.
        warnings.filterwarnings("ignore", "Glyph|constrained_layout|Matplotlib currently does not support")
        for plot in plots(tables, plan):
            names += _save(plot, folder)
            images.append((plot.caption, base64.b64encode((folder / names[-1]).read_bytes()).decode()))
    with atomic(folder / REPORT) as temporary:
        temporary.write_text(render(tables, title, plan, images), encoding="utf-8")
    return names


def _save(plot: Plot, folder: Path) -> list[str]:
    names = [f"figures/{plot.name}.{ending}" for ending in ("pdf", "png")]
    for name in names:
        with atomic(folder / name) as temporary:
            plot.figure.savefig(temporary, dpi=110)
        plot.figure.set_layout_engine(None)  # The layout is the slow part, and holds for both.
    return names
