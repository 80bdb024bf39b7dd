"""The one evolutionary loop. It calls only what the toolbox holds."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_bn.errors import InputError
from evo_bn.operators.core.individual import Individual, graphs_of, scores_of
from evo_bn.operators.core.problem import Problem
from evo_bn.operators.core.turn import Budget, Turn, in_turn, in_turns
from evo_bn.operators.diversity import diversity
from evo_bn.operators.selection import keep_best
from evo_bn.search.evolution.entries import admit, batch_form, is_built_in
from evo_bn.search.evolution.hall import BestClasses
from evo_bn.search.evolution.snapshot import Snapshot
from evo_bn.search.monitor import Monitor

_ROWS_PER_CLIMB = 10  # of toggles, at the least


class Engine:
    """Takes steps until its monitor stops it. Between two steps it can be saved and restored."""

    def __init__(self, problem: Problem, monitor: Monitor) -> None:
        self.problem, self.monitor = problem, monitor
        self.hall = BestClasses(canonical=problem.classes)
        self.population: list[Individual] = []
        self.ignored_mate = False  # whether a user's `mate` has yet to be called

    def run(self) -> None:
        monitor, checkpoint = self.monitor, self.monitor.checkpoint
        if checkpoint and checkpoint.stored and checkpoint.stored["snapshots"]:
            monitor.resume(checkpoint.stored["history"])
            self.restore([Snapshot.from_json(part, self.problem) for part in checkpoint.stored["snapshots"]])
            checkpoint.offer(self.snapshots(), monitor.logbook)
        while not self.hall or not monitor.stopped():
            self.step()
            # A step that was stopped may have been cut short, so a resumed run takes it again.
            if checkpoint and not monitor.stopped():
                checkpoint.offer(self.snapshots(), monitor.logbook)

    def step(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Free what is held."""

    def snapshots(self) -> list[Snapshot]:
        """One for each population."""
        raise NotImplementedError

    def restore(self, snapshots: Sequence[Snapshot]) -> None:
        raise NotImplementedError


class Evolution(Engine):
    """A population, and the best distinct classes that it has held."""

    def __init__(self, toolbox: Toolbox, monitor: Monitor) -> None:
        super().__init__(toolbox.problem, monitor)
        self.toolbox, toolbox.hall = toolbox, self.hall
        self._scorer, self._counted = self.problem.scorer, 0
        toolbox.variation.crosses_both = False  # only the first of a pair is kept
        self.ignored_mate = not is_built_in(toolbox, "mate")

    def step(self) -> None:
        toolbox, monitor, self._counted = self.toolbox, self.monitor, self._scorer.requested
        children = list(self._in_turn(partial(toolbox.immigrants, self.population, monitor)))
        if (restarted := not self.population) and not children:
            children = self._in_turn(partial(toolbox.population, toolbox.brood([], monitor)))
        if immigrants := len(children):
            children = children[: self._affordable(immigrants)]
            children = self._reorder(children, children) if self.hall else children
        else:
            count = self._affordable(toolbox.brood(self.population, monitor))
            children = self._in_turn(partial(self._vary, count))
        if not children:
            raise InputError("A generation needs children: `brood` and `select` must give at least one.")
        admit(self.problem, children)
        children = self._improve(children, monitor.children + (0 if immigrants else len(children)))
        children = self._evaluate(children)
        monitor.children += 0 if immigrants else len(children)
        self.population = self._next_population(toolbox.deduplicate(self.population, children))
        self._record(children, immigrants=immigrants, restarted=int(restarted))
        if (reason := toolbox.finished(monitor)) and not monitor.stopped():
            monitor.stop(reason)

    def welcome(self, migrants: Sequence[Individual]) -> None:
        if newcomers := [migrant for migrant in migrants if migrant not in self.population]:
            self.population = list(self.toolbox.survive(self.population, newcomers))

    def snapshots(self) -> list[Snapshot]:
        toolbox = self.toolbox
        state = {name: values.copy() for name, values in toolbox.variation.state.items()}
        rng = toolbox.rng.bit_generator.state
        memory = toolbox.elders[:], toolbox.own_fitness, toolbox.round.copy(), list(toolbox.explored)
        return [Snapshot(self.population[:], self.hall.items[:], rng, state, *memory)]

    def restore(self, snapshots: Sequence[Snapshot]) -> None:
        (snapshot,) = snapshots
        self.population, self.toolbox.elders = list(snapshot.population), list(snapshot.elders)
        self.hall.restore(snapshot.hall)
        self.toolbox.own_fitness, self.toolbox.explored = (
            snapshot.own_fitness,
            dict.fromkeys(snapshot.explored),
        )
        self.toolbox.round |= snapshot.round
        self.toolbox.rng.bit_generator.state = snapshot.rng
        self.toolbox.variation.state |= {name: kept.copy() for name, kept in snapshot.distribution.items()}

    def close(self) -> None:
        # Entries that refer to their toolbox would keep the table and the cache until a full collection.
        vars(self.toolbox).clear()

    def _budget(self) -> Budget:
        """What is left, once all that this thread has requested or been charged is counted."""
        requested = self._scorer.requested
        self.monitor.local_scores += requested - self._counted
        self._counted = requested
        return self.monitor.budget

    def _in_turn(self, function: Callable[[], Any]) -> Any:
        return in_turn(self._scorer, Turn(self._budget(), children=self.monitor.children), function)

    def _affordable(self, children: int) -> int:
        """Near the end of a budget, a few whole climbs serve better than many that are cut short."""
        each = _ROWS_PER_CLIMB * self.problem.variables if hasattr(self.toolbox, "improve") else 1
        return int(min(children, max(self._budget().local_scores / each, 1)))

    def _vary(self, count: int) -> list[Individual]:
        toolbox = self.toolbox
        toolbox.variation.begin_generation()
        children = list(map(toolbox.clone, toolbox.select(self.population, count)))
        crossed = toolbox.crossovers(count) if len(self.population) > 1 else 0
        return self._reorder([], self._mate(children[:crossed])) + self._mutate(children[crossed:])

    def _mate(self, children: list[Individual]) -> list[Individual]:
        toolbox = self.toolbox
        self.ignored_mate &= not children
        mates = list(map(toolbox.clone, toolbox.select_mates(self.population, children) if children else []))
        if children and (batch := batch_form(toolbox, "mate")):
            admit(self.problem, children + mates)
            batch(children, mates)
            return children
        return [toolbox.mate(child, mate)[0] for child, mate in zip(children, mates, strict=True)]

    def _mutate(self, children: list[Individual]) -> list[Individual]:
        if children and (batch := batch_form(self.toolbox, "mutate")):
            admit(self.problem, children)
            batch(children)
            return children
        return [self.toolbox.mutate(child)[0] for child in children]

    def _reorder(self, newcomers: list[Individual], children: list[Individual]) -> list[Individual]:
        """It follows the score, and is the first half of the local search."""
        toolbox = self.toolbox
        if not (children and {"reorder", "improve"} <= vars(toolbox).keys()) or toolbox.own_fitness:
            return children
        admit(self.problem, children)
        return list(self._in_turn(partial(toolbox.reorder, [*self.population, *newcomers], children)))

    def _improve(self, children: list[Individual], made: int) -> list[Individual]:
        toolbox = self.toolbox
        if not hasattr(toolbox, "improve"):
            return children
        budget, seeds = (
            self._budget().split(len(children)),
            toolbox.rng.bit_generator.random_raw(len(children)),
        )
        turns = [Turn(budget, seed, made, toolbox.own_fitness) for seed in seeds.tolist()]
        order = _largest_change_first(children) if self.problem.jobs > 1 else range(len(children))
        outcomes = in_turns(
            toolbox.map, self._scorer, toolbox.improve, [(turns[at], children[at]) for at in order]
        )
        for at, (child, work) in zip(order, outcomes, strict=True):
            if not isinstance(child, Individual):
                raise InputError(f"`improve` must return an individual, not {child!r}.")
            children[at] = child
            child.work += work
        admit(self.problem, children)
        return children

    def _evaluate(self, children: list[Individual]) -> list[Individual]:
        """Those that the budget covers, and at least one. A changed family is work under any fitness."""
        toolbox, changed = self.toolbox, np.isnan(scores_of(children)).sum(axis=1)
        if changed.sum() > (left := self._budget().local_scores):
            children = children[: np.count_nonzero(changed.cumsum() < left) + 1]
        if (batch := batch_form(toolbox, "evaluate")) and is_built_in(toolbox, "map"):
            for child, fitness in zip(children, batch(children, toolbox.map), strict=True):
                child.fitness.values = fitness
        else:
            children = self._evaluate_each(children, changed.tolist(), left)
        for child, families in zip(children, changed.tolist(), strict=False):
            child.work += families
        return children

    def _evaluate_each(self, children: list[Individual], changed: list[int], left: float) -> list[Individual]:
        toolbox, done = self.toolbox, 0
        evaluate, dearest = partial(_evaluated, toolbox.evaluate), self.problem.variables
        while done < len(children) and (left > 0 or not done):
            # A fitness may request local scores of its own. Under a budget, the first child shows how many.
            count = max(left / dearest, 1) if done or left == math.inf else 1
            some = children[done : done + int(min(count, len(children)))]
            outcomes = in_turns(toolbox.map, self._scorer, evaluate, [(Turn(), child) for child in some])
            for child, ((fitness, scores), work) in zip(some, outcomes, strict=True):
                child.scores, child.fitness.values = scores, fitness
                self._scorer.charge(max(changed[done] - work, 0))
                toolbox.own_fitness |= not math.isclose(child.fitness.wvalues[0], np.frombuffer(scores).sum())
                done, dearest = done + 1, max(dearest, work)
            left = self._budget().local_scores
        return children[:done]

    def _next_population(self, children: Sequence[Individual]) -> list[Individual]:
        """Founders have nobody to compete with."""
        toolbox, population = self.toolbox, self.population
        if not population:
            survivors = keep_best(children, (), len(children))
        else:
            survivors = toolbox.survive(population, children)
        if not survivors:
            raise InputError("A generation needs survivors: `survive` and `deduplicate` must leave some.")
        return list(survivors)

    def _record(self, children: Sequence[Individual], **columns: int) -> None:
        toolbox, population = self.toolbox, self.population
        self.hall.update(children)
        scores = [individual.fitness.wvalues[0] for individual in population]
        alive = {"leader": max(scores), "mean": math.fsum(scores) / len(scores)}
        spread = {"diversity": diversity(graphs_of(population))}
        operators = toolbox.adapt(children, population) or {}
        row = alive | columns | spread | operators
        self._budget()
        self.monitor.record(self.hall[0].fitness.wvalues[0], **row)


def _largest_change_first(children: Sequence[Individual]) -> Sequence[int]:
    """They take longest to mend, and so the workers finish together."""
    graphs = graphs_of(children)
    origins = np.frombuffer(b"".join([child.origin for child in children]), np.uint64).reshape(graphs.shape)
    return np.bitwise_count(graphs ^ origins).sum(axis=(1, 2)).argsort()[::-1].tolist()


def _evaluated(evaluate: Callable[[Individual], Any], child: Individual) -> tuple[tuple[float, ...], bytes]:
    """The fitness, and the local scores that became known, as a worker may have only a copy of the child."""
    genes, scores, given = child.genes, child.scores, evaluate(child)
    scores = child.scores if child.genes == genes else scores
    child.genes, child.shown = genes, None  # edits of `arcs` were only scratch
    numbers = given if isinstance(given, tuple | list | np.ndarray) and np.ndim(given) == 1 else ()
    if not len(numbers) or not all(isinstance(one, Real | np.bool) and one == one for one in numbers):
        raise InputError(f"`evaluate` must return a tuple of one number or more, not {given!r}.")
    return tuple(map(float, numbers)), scores
