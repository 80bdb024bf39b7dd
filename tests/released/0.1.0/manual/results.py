import evo_bn

truth = evo_bn.Network.load("asia")
result = evo_bn.learn(truth.sample(2000, seed=1))
result.save("asia-results")
assert evo_bn.Result.load("asia-results").cpdag == result.cpdag

evo_bn.write_report(result, "asia-results/report.html")
evo_bn.write_report(result, "comparison.html", reference=truth)

evo_bn.plot_graph(result, reference=truth).savefig("graph.pdf")
evo_bn.plot_convergence(result).savefig("convergence.png")
evo_bn.plot_operators(result).savefig("operators.png")
