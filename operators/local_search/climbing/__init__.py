"""A climb from one DAG to a local optimum."""
