import evo_bn

table = evo_bn.Network.load("asia").sample(2000, seed=1)
result = evo_bn.learn(table, bootstrap=50)
print(result.strengths)
print(result.averaged.edges)

import numpy as np

gappy = table.mask(np.random.default_rng(0).random(table.shape) < 0.2)
result = evo_bn.learn(gappy)
assert result.score == evo_bn.score(result.dataset, result.dag)
completed = result.dataset.to_frame()
