import evo_bn

patients = evo_bn.Network.load("asia").sample(5000, seed=1)
result = evo_bn.learn(patients, required=[("asia", "tub")])
print(result.cpdag.arcs, result.cpdag.links, result.notes)
print(result.network.query("lung", {"smoke": "yes", "xray": "yes"}))

result.save("analysis")
evo_bn.write_report(result, "analysis/report.html")
