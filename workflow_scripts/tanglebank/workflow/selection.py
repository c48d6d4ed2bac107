"""Narrows studies to some of their methods, levels, replicates and targets."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tanglebank.errors import InputError, require_known
from tanglebank.methods import Method, NetworkMethod
from tanglebank.settings import split_names
from tanglebank.workflow.ownership import subset_folder
from tanglebank.workflow.study import Study


def narrowed_studies(
    studies: Sequence[Study], choice: Mapping[str, Any], other_keys: Iterable[str]
) -> list[Study]:
    """The studies that have what `choice` asks for, with that alone, each in a folder of its own.

    The keys are `methods`, `replicates` (which ones), `targets`, and factors.
    """
    offered = [_offered(study) for study in studies]
    keys = {"targets", *other_keys}.union(*offered)
    require_known(choice, keys, "The config has no key")
    wanted = {
        key: {level_spelling(level) for level in split_names(choice[key])}
        for key in choice
        if key != "targets"
    }
    for key, levels in wanted.items():
        known = set().union(*(offer.get(key, ()) for offer in offered))
        require_known(levels, known, f"No study has {key}")

    narrowed = []
    for study, offer in zip(studies, offered, strict=True):
        if not all(levels & offer.get(key, set()) for key, levels in wanted.items()):
            continue
        cases = [
            case
            for case in study.cases
            for labels in [{**case.levels, "replicates": case.replicate}]
            if all(
                level_spelling(labels[key]) in wanted[key] for key in wanted.keys() & labels.keys()
            )
        ]
        targets = choice.get("targets")
        asked = [
            name
            for name in study.variants
            if level_spelling(name) in wanted.get("methods", offer["methods"])
        ]
        needed = {member for name in asked for member in study.variants[name].needs()}
        variants = {
            name: _with_targets(method, targets, name)
            for name, method in study.variants.items()
            if name in needed or name in asked
        }
        folder = subset_folder(study.folder, choice)
        narrowed.append(replace(study, folder=folder, cases=cases, variants=variants))
    if not narrowed:
        raise InputError(f"No study has all of {dict(choice)}.")
    return narrowed


def _with_targets(method: Method, targets: Any, name: str) -> Method:
    """Targets that are fitted together all stay in the fit, so that its numbers do not change."""
    if targets is None:
        return method
    if isinstance(method, NetworkMethod) and method.targets is None:
        method = method.kept_whole()
    return method.parse(method.model_dump() | {"targets": targets}, name)


def _offered(study: Study) -> dict[str, set[str]]:
    offer = {
        factor: {case.levels[factor] for case in study.cases} for factor in study.settings.factors
    }
    offer |= {
        "methods": set(study.variants),
        "replicates": {case.replicate for case in study.cases},
    }
    return {key: set(map(level_spelling, levels)) for key, levels in offer.items()}


def level_spelling(level: object) -> str:
    """One spelling for a level from a config file and as the command line gives it."""
    with suppress(ValueError):
        return f"{float(str(level)):g}"
    return str(level).lower() if str(level).lower() in {"true", "false"} else str(level)
