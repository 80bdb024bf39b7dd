from pathlib import Path

import evo_bn

Path("study.toml").write_text("""
title = "Does MakeV matter?"

[[data]]
network = "asia"
rows = 1000
repeats = 3

[[arms]]
algorithm = { name = "ep", population = 20, generations = 20 }
ablate.leave_out = "make_v"

[[arms]]
algorithm = ["hc", "ges"]
""")
result = evo_bn.study("study.toml", out="results")
print(result.summary.query("measure == 'hamming'"))
