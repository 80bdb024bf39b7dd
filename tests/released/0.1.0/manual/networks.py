from evo_bn import Network

asia = Network.load("asia")
rows = asia.sample(2000, seed=1)  # a DataFrame of categoricals
fitted = Network.fit(rows, asia.arcs)
fitted.query("lung", {"smoke": "yes", "xray": "yes"})

asia.query(["tub", "lung"], {"dysp": "yes"})  # a joint distribution, as a Series
asia.marginal([0, 1])  # by position and without evidence, as an array; remembered
asia.kl_divergence(fitted)  # KL(asia ‖ fitted), in nats

new = asia.sample(100, seed=2)
new.loc[:49, "xray"] = None
fitted.predict(new, "lung")
fitted.impute(new)
fitted.log_likelihood(new).mean()
