"""The toolbox, the evolutionary loop, stopping, workers and the baselines."""
