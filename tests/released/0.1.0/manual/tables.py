import numpy as np
import pandas as pd
import evo_bn

rng = np.random.default_rng(1)
frame = pd.DataFrame(
    {
        "id": range(300),
        "age": rng.integers(18, 80, 300),
        "smokes": rng.choice(["yes", "Yes", "no", None], 300),
    }
)
frame.to_csv("survey.csv", sep=";", index=False)

data = evo_bn.Dataset("survey.csv", bins={"age": [30, 60]})
print(*data.notes, sep="\n")
assert data.names == ("age", "smokes")
assert data.states[0] == ("<=30", "(30, 60]", ">60")

new = data.recipe.apply(pd.DataFrame({"age": [95, 25], "smokes": ["NO", "sometimes"]}))
assert new.codes.tolist() == [[2, 0], [0, -1]]
