import evo_bn

rows = evo_bn.Dataset(evo_bn.Network.load("asia").sample(2000, seed=1))
quick = evo_bn.learn(rows, algorithm="hc")
thorough = evo_bn.learn(rows, algorithm=evo_bn.GES(extended=True))
best = evo_bn.learn(rows, algorithm="exact")
assert best.score >= max(quick.score, thorough.score)

result = evo_bn.learn(rows, algorithm="ges", required=[("smoke", "bronc")], max_parents=2)
assert ("smoke", "bronc") in result.cpdag.arcs

import networkx as nx

truth = evo_bn.Network.load("asia").dag
oracle = evo_bn.PC(test=lambda x, y, given: float(nx.is_d_separator(truth, x, y, set(given))))
assert evo_bn.distance(evo_bn.learn(rows, algorithm=oracle).cpdag, evo_bn.Cpdag.of(truth)).hamming == 0
