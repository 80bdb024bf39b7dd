import evo_bn

table = evo_bn.Network.load("asia").sample(1000, seed=1)
result = evo_bn.learn(table, score=evo_bn.BDeu(ess=10))
print(evo_bn.score(table, result.dag, score="bic"))
