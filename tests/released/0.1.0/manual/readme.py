import evo_bn

table = evo_bn.Network.load("asia").sample(5000, seed=1)  # or a DataFrame, or a path
result = evo_bn.learn(table)
print(result.cpdag.arcs, result.cpdag.links)
print(result.network.query("lung", {"xray": "yes"}))
