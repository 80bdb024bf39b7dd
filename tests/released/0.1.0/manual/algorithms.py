import evo_bn

data = evo_bn.Dataset(evo_bn.Network.load("child").sample(2000, seed=1))
quick = evo_bn.learn(data, algorithm=evo_bn.Memetic(patience=0.1), score="bdeu")
paper = evo_bn.learn(data, algorithm=evo_bn.EP(generations=50), score="bdeu")
print(quick.score, quick.why_stopped, paper.score)

result = evo_bn.learn(
    data, required=[("Disease", "LVH")], tiers=[["BirthAsphyxia"], ["Disease"]], max_parents=2
)
assert ("Disease", "LVH") in result.cpdag.arcs
