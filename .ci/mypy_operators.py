"""Has mypy check operators/ as `evo_bn.operators`. It names modules by their paths, so it gets a copy."""

import shutil
from pathlib import Path

from mypy.plugin import Plugin

COPY = Path(".mypy_cache/copy")  # on `mypy_path`
shutil.rmtree(COPY, ignore_errors=True)
shutil.copytree("operators", COPY / "evo_bn/operators", ignore=shutil.ignore_patterns("__pycache__"))


class EveryOperator(Plugin):
    def get_additional_deps(self, file):
        """Also the files that nothing imports."""
        files = COPY.rglob("[!_]*.py") if file.fullname == "evo_bn.operators" else ()
        return [(10, ".".join(path.relative_to(COPY).with_suffix("").parts), -1) for path in files]


def plugin(version):
    return EveryOperator
