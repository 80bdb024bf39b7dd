import shlex
from types import SimpleNamespace

import pytest

from evo_bn import Network
from evo_bn.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command line in a folder that holds asia.csv, and check its exit status."""
    monkeypatch.chdir(tmp_path)
    Network.load("asia").sample(2000, 1).to_csv("asia.csv", index=False)

    def run(line, status=0):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        out, err = capsys.readouterr()
        assert ended.value.code == status, err
        return SimpleNamespace(out=out, err=err)

    return run
