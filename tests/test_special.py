import subprocess
import sys

CHECK = """
import sys
from evo_bn.special import chdtri, ndtri
assert "scipy.special" not in sys.modules and "scipy.linalg" not in sys.modules

from evo_bn.special import logsumexp
import scipy.linalg.cython_lapack, scipy.special, scipy.stats
assert (chdtri, ndtri, logsumexp) == (scipy.special.chdtri, scipy.special.ndtri, scipy.special.logsumexp)
assert scipy.linalg.cython_lapack.__pyx_capi__ and scipy.linalg.det([[2.0]]) == 2
print(scipy.stats.norm.ppf(0.5), scipy.special.ellip_harm(5, 8, 1, 1, 2.5))
"""


def test_the_functions_are_scipys_own_and_scipy_stays_whole():
    assert subprocess.check_output([sys.executable, "-c", CHECK], text=True).split() == ["0.0", "2.5"]
