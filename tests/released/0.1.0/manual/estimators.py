import evo_bn

rows = evo_bn.Network.load("asia").sample(2000, seed=1)
learner = evo_bn.StructureLearner(algorithm="ges").fit(rows[:1500])
print(learner.adjacency_matrix_)
print(learner.score(rows[1500:]))

from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score

X, y = load_iris(return_X_y=True, as_frame=True)
print(cross_val_score(evo_bn.BayesNetClassifier(), X, y).mean())

classifier = evo_bn.BayesNetClassifier(scoring_method="mit", start="empty").fit(X, y)
print(classifier.cuts_, classifier.network_.markov_blanket(classifier.target_))
