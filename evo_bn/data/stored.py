"""A recipe's rules as JSON values."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from evo_bn.data.prepare.rule import Rule
from evo_bn.versions import check_format

FORMAT = 2


def rules_to_json(rules: Sequence[Rule]) -> list[dict[str, Any]]:
    return [
        {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(rule).items()}
        for rule in rules
    ]


def rules_from_json(stored: Sequence[dict[str, Any]], version: object) -> tuple[Rule, ...]:
    check_format(version, FORMAT, "The recipe")
    return tuple(_rule(_from_format_1(fields) if version == 1 else fields) for fields in stored)


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Every variable was categorical."""
    return fields | {"reads": fields.get("kind", "labels"), "kind": "categorical"}


def _rule(stored: dict[str, Any]) -> Rule:
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    return Rule(**fields)
