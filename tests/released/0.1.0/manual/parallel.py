import evo_bn

data = evo_bn.Dataset(evo_bn.Network.load("child").sample(1000, seed=1))
algorithm = evo_bn.EP(generations=20)
result = evo_bn.learn(data, algorithm=algorithm, jobs=2)
assert result.arcs == evo_bn.learn(data, algorithm=algorithm).arcs

from distributed import LocalCluster

with LocalCluster(
    n_workers=2,
    processes=False,
    protocol="tcp",
    host="127.0.0.1",
    dashboard_address="127.0.0.1:0",
    scheduler_kwargs={"dashboard": False},
) as cluster:
    spread = evo_bn.learn(data, algorithm=algorithm, islands=2, backend=cluster.scheduler_address)
assert spread.arcs == evo_bn.learn(data, algorithm=algorithm, islands=2).arcs

def score_of(seed):
    return evo_bn.learn(data, algorithm=algorithm, seed=seed).score


with evo_bn.Workers(jobs=2, shared=[data]) as workers:
    for index, score in workers.as_finished(score_of, range(4)):
        print(index, score)

import signal


def press_ctrl_c(row):
    if row["generation"] == 5:
        signal.raise_signal(signal.SIGINT)


partial = evo_bn.learn(data, algorithm=algorithm, checkpoint="run", callbacks=[press_ctrl_c])
assert partial.stop_reason == "interrupted"
assert evo_bn.resume("run", data=data).arcs == result.arcs
