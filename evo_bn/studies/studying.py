"""From a study file to its folder of results."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd
from pydantic import PositiveInt

from evo_bn.parallel.workers import Backend
from evo_bn.settings import Settings
from evo_bn.studies.arms import arms_of, plan_of
from evo_bn.studies.cells import cells_of
from evo_bn.studies.design import read_study
from evo_bn.studies.output.tables import Tables, tabulate
from evo_bn.studies.output.verdicts import lack_of_power, verdicts
from evo_bn.studies.output.writing import write_reports
from evo_bn.studies.runner import run_cells
from evo_bn.studies.store import Store
from evo_bn.uncertainty.bootstrap import Progress


@dataclass(frozen=True, repr=False)
class StudyResult(Tables):
    folder: Path
    reused: int  # the cells that an earlier run had finished
    findings: list[str]  # which arm is best, and whether the study is too small to tell

    @property
    def failures(self) -> pd.DataFrame:
        return self.results[self.results["error"].notna()]

    def __repr__(self) -> str:
        return f"<Study of {len(self.results):,} cells, {len(self.failures):,} failed, in {self.folder}>"


class Running(Settings):
    jobs: PositiveInt
    backend: Backend


def study(
    file: str | PathLike[str],
    out: str | PathLike[str],
    *,
    jobs: int = 1,
    backend: str = "processes",
    quick: bool = False,
    folder: str | PathLike[str] | None = None,
    progress: Progress | None = None,
) -> StudyResult:
    """Run the study in a TOML file, and write its tables, figures and report to `out`.

    Cells that `out` holds already are not run again. `quick` chooses the study's quick form, `folder` is
    where its data files are, and `progress` is called with the number of cells done and the number of all.
    """
    running, path = Running(jobs=jobs, backend=backend), Path(file).expanduser()
    design = read_study(path, quick)
    arms = arms_of(design)
    plan = plan_of(design, arms)
    home = path.parent / Path(design.folder).expanduser() if folder is None else Path(folder).expanduser()
    cells = cells_of(design, arms, home)
    store = Store(Path(out).expanduser())
    outcomes, reused = run_cells(cells, store, running.jobs, running.backend, progress)
    tables = tabulate([cell.labels for cell in cells], outcomes, plan)
    title = f"{design.title} (quick form)" if quick else design.title
    store.replace_reports(write_reports(tables, title, plan, store.folder))
    findings = [*map(" ".join, verdicts(tables, plan)), *filter(None, [lack_of_power(tables)])]
    return StudyResult(**vars(tables), folder=store.folder, reused=reused, findings=findings)
