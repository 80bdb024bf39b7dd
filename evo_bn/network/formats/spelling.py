"""Names that a format can hold, and the legend that brings the real ones back.

The legend is one line of JSON in a comment, so other tools pass over it. It also carries the recipe.
"""

import json
import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from evo_bn.data.dataset import Recipe
from evo_bn.data.labels import counted, listed
from evo_bn.errors import InputError
from evo_bn.network.formats.draft import Draft
from evo_bn.network.formats.padding import pad, unpad
from evo_bn.network.model import Model
from evo_bn.versions import check_format

_LEGEND_VERSION = 1
_LEGEND = re.compile(r"^[ \t]*+(?://|%|<!--) evo-bn legend (\{.*)", re.MULTILINE)
# What would end a comment, or be taken for syntax by readers that search a file for keywords.
_ACTIVE = re.compile(r"[=/<>]|-(?=-)|(?<=node) |(?<=potential)[ (]")
_SIGNS = {"<=": "le", "≤": "le", ">=": "ge", "≥": "ge", "<": "lt", ">": "gt", "+": "plus", "%": "pct"}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)) + r"|(?<!\w)-(?=\d|inf)")


class Alphabet(NamedTuple):
    """Patterns for the names and states that a format's readers accept."""

    name: str
    state: str | None = None  # None if the format holds only the graph
    ignores_case: bool = False  # in the names of variables
    needs_two_states: bool = False


def spell(network: Model, alphabet: Alphabet) -> Draft:
    """The network in a format's alphabet, with notes on what was renamed."""
    names = _spellings(network.names, alphabet.name, alphabet.ignores_case)
    draft = Draft()
    legend: dict[str, Any] = {"names": _changed(names, network.names), "states": {}}
    changes = [_renamed(names, network.names)]  # then those of the states of each variable
    for variable, name in enumerate(names):
        draft.parents[name] = [names[parent] for parent in network.parents[variable]]
        if alphabet.state:
            labels = network.states[variable]
            draft.states[name] = states = _spellings(labels, alphabet.state)
            draft.tables[name] = network.tables[variable]
            if tuple(states) == labels:
                continue
            legend["states"][name] = _changed(states, labels)
            changes.append(_renamed(states, labels))
    if any(changes):
        draft.notes.append(_summary(changes[0], [own for own in changes[1:] if own], alphabet))
    if alphabet.needs_two_states and (padded := pad(draft)):
        legend["padded"] = padded
        draft.notes.append(
            f"Gave a second state, of probability 0, to the constant variables {listed(padded)}."
        )
    if alphabet.state and not network.has_plain_recipe:
        legend["recipe"] = network.recipe.to_json()
    if any(legend.values()):
        text = json.dumps({"format": _LEGEND_VERSION, **legend}, separators=(",", ":"))
        draft.legend = "evo-bn legend " + _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return draft


def restore[Made: Model](draft: Draft, text: str, kind: type[Made]) -> Made:
    """The network of a draft, with the names in the legend of the `text` that it was read from."""
    parents = draft.parent_positions()
    found = _LEGEND.search(text) if "evo-bn legend" in text else None
    try:
        legend: Any = json.JSONDecoder().raw_decode(found[1])[0] if found else {"format": _LEGEND_VERSION}
        check_format(legend["format"], _LEGEND_VERSION)
        if "padded" in legend:
            unpad(draft, legend["padded"])
        names = [legend.get("names", {}).get(name, name) for name in draft.states]
        states = [
            [legend.get("states", {}).get(name, {}).get(state, state) for state in spelt]
            for name, spelt in draft.states.items()
        ]
        recipe = Recipe.from_json(legend["recipe"]) if "recipe" in legend else None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"The 'evo-bn legend' comment cannot be read ({error}). Mend or delete it."
        ) from None
    tables = [draft.tables[name] for name in draft.states]
    if recipe:
        recipe = _still_valid(recipe, names, states)
    elif draft.cuts:
        recipe = _with_cuts(Recipe.for_states(names, states), draft)
    return kind(names, states, parents, tables, recipe)


def _with_cuts(plain: Recipe, draft: Draft) -> Recipe:
    rules = (
        replace(rule, reads="numbers", cuts=draft.cuts[name]) if name in draft.cuts else rule
        for rule, name in zip(plain.rules, draft.states, strict=True)
    )
    return Recipe(tuple(rules))


def _still_valid(stored: Recipe, names: list[Hashable], states: list[list[Hashable]]) -> Recipe:
    """The stored rules, except for variables that someone has since edited in the file."""
    kept = {(rule.name, rule.states): rule for rule in stored.rules}
    plain = Recipe.for_states(names, states).rules
    return replace(stored, rules=tuple(kept.get((rule.name, rule.states), rule) for rule in plain))


def _spellings(labels: Sequence[Hashable], allowed: str, ignore_case: bool = False) -> list[str]:
    """A distinct spelling for each label. Those that are allowed as they stand have first choice."""
    texts, fits = list(map(str, labels)), re.compile(allowed).fullmatch
    if all(map(fits, texts)) and not (ignore_case and len(set(map(str.lower, texts))) < len(texts)):
        return texts
    spellings, taken = {}, set()
    for position in sorted(range(len(texts)), key=lambda position: not fits(texts[position])):
        for spelling in _candidates(texts[position], position):
            key = spelling.lower() if ignore_case else spelling
            if key not in taken and fits(spelling):
                taken.add(key)
                spellings[position] = spelling
                break
    return [spellings[position] for position in range(len(labels))]


def _candidates(text: str, position: int) -> Iterator[str]:
    yield text
    in_words = _SIGN.sub(lambda found: f" {_SIGNS.get(found[0], 'minus')} ", text)
    in_ascii = unicodedata.normalize("NFKD", re.sub(r"\W", " ", in_words)).encode("ascii", "ignore").decode()
    if stem := "_".join(re.findall(r"\w+", in_ascii)):
        stem = stem if stem[0].isalpha() else f"x{stem}"
        yield from (stem, f"{stem}_", f"{stem}_{position + 1}")
    yield from (f"x{number}" for number in count(position + 1))


def _changed(spellings: Sequence[str], labels: Sequence[Hashable]) -> dict[str, Hashable]:
    """The labels that would not come back by themselves, numbers among them."""
    return {spelling: label for spelling, label in zip(spellings, labels, strict=True) if spelling != label}


def _renamed(spellings: Sequence[str], labels: Sequence[Hashable]) -> list[str]:
    return [f"{label!r} as {new}" for new, label in _changed(spellings, labels).items() if new != str(label)]


def _summary(names: list[str], states: list[list[str]], alphabet: Alphabet) -> str:
    """One line, since every binned column has its states renamed."""
    if not alphabet.state:  # A file of the graph alone is never loaded again.
        return f"Renamed variables for this format: {', '.join(names)}."
    parts = [counted(len(names), "variable")] * bool(names)
    parts += [f"the states of {counted(len(states), 'variable')}"] * bool(states)
    examples = " and ".join(own[0] for own in (names, *states[:1]) if own)
    return f"Renamed {' and '.join(parts)} for this format, such as {examples}. Its legend has the originals."
