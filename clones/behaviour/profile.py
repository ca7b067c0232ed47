"""A program's behaviour: its outputs on the common inputs, and the own inputs that show it best."""

import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import NamedTuple

from cognir.backends.features import stable_hash
from cognir.clones.behaviour.plans import Input
from cognir.clones.behaviour.sources import OwnSource
from cognir.clones.behaviour.subject import Subject

_OWN_INPUTS, _PROBES, _FIRST_PROBES = 60, 16, 4
_STEPS_A_PROFILE, _STEPS_A_PAIR = 80_000, 30_000


class Probe(NamedTuple):
    given: Input
    output: str


@dataclass(slots=True)
class Profile:
    """`fingerprint` has a hash for each common input that gave an output. `steps` is enough for a
    run on a small input.
    """

    fingerprint: list[int] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    is_line_based: bool = False
    steps: int = 0


def profile_of(subject: Subject, probing: bool = True) -> Profile:
    """Only a program that will be run against others needs probes."""
    common = subject.common_inputs
    if not subject.find_pace():
        return Profile()
    allowance = max(_STEPS_A_PROFILE, 2 * subject.steps)
    outputs = {}
    for seed, given in enumerate(common):
        if subject.spent < allowance and (output := subject.try_on(given.text).output):
            outputs[seed] = output
    # One output for every input says nothing of what the program does.
    is_telling = len(set(outputs.values())) > 1
    fingerprint = [stable_hash(f"{seed} {output}") for seed, output in outputs.items()] * is_telling
    if not probing:
        return Profile(fingerprint)
    tried = _explore(subject, _OWN_INPUTS, 2 * allowance) + [common[seed] for seed in outputs]
    probes = _most_telling(subject, tried)
    longest = max((subject.try_on(probe.given.text).result.steps for probe in probes), default=0)
    steps = min(3 * longest + 1500, subject.steps)
    return Profile(fingerprint, probes, subject.shape.is_line_based, steps)


def _explore(subject: Subject, count: int, allowance: int) -> list[Input]:
    """Inputs made from the program's constants, and from those that reached something new."""
    rng, constants = random.Random(0), subject.constants
    reached: set[int] = set()
    tried: list[Input] = []
    novel: list[Input] = []
    while len(tried) < count and subject.spent < allowance:
        model = rng.choice(novel).tokens if novel and rng.random() < 0.3 else ()
        tried.append(given := subject.shape.generate(OwnSource(constants, rng, model)))
        output, result = subject.try_on(given.text)
        if output and not result.covered <= reached:
            reached |= result.covered
            novel.append(given)
    return tried


def _most_telling(subject: Subject, tried: list[Input]) -> list[Probe]:
    """Takes turns between outputs, and within an output, between the paths that lead to it.

    Inputs in the program's own alphabet come first, as the likeliest to be ones that it is meant
    for. Those that it only echoes come last.
    """
    constants = subject.constants
    alphabet = {*constants.characters, *"".join(constants.words), *"0123456789.- \n"}
    tried = sorted(tried, key=lambda given: not alphabet.issuperset(given.text))
    paths: dict[frozenset[int], dict[str, list[Probe]]] = {}
    for given in {given.text: given for given in tried}.values():
        output, result = subject.try_on(given.text)
        if output:
            paths.setdefault(frozenset(result.covered), {}).setdefault(output, []).append(
                Probe(given, output)
            )
    ordered = _in_turns([_in_turns(list(outputs.values())) for outputs in paths.values()])
    by_output: dict[str, list[Probe]] = {}
    for probe in ordered:
        is_echo = probe.output.split() == probe.given.text.split()
        by_output.setdefault("" if is_echo else probe.output, []).append(probe)
    echoes = by_output.pop("", [])
    return [*_in_turns(list(by_output.values())), *echoes[:_FIRST_PROBES]][:_PROBES]


def _in_turns(groups: list[list[Probe]]) -> list[Probe]:
    return [probe for probe in chain.from_iterable(zip_longest(*groups)) if probe]


def agreement(subject: Subject, other: Profile) -> float:
    """How far the program gives the other's outputs on the other's probes, beyond chance.

    This is Cohen's kappa, with chance never taken as nothing, so that a few agreements count for
    less than many, and two programs that always say "No" have shown nothing.
    """
    pairs: list[tuple[str, str | None]] = []
    steps = 0
    for given, expected in other.probes:
        output, result = subject.try_on(subject.laid_out(given, other.is_line_based))
        pairs.append((expected, output))
        steps += result.steps
        is_hopeless = len(pairs) == _FIRST_PROBES and all(a != b for a, b in pairs)
        is_misread = len(pairs) == 2 and all(b is None for _, b in pairs)
        if is_hopeless or is_misread or (len(pairs) > 2 and steps > _STEPS_A_PAIR):
            break
    theirs, ours = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    agreed = sum(a == b for a, b in pairs)
    by_chance = sum(count * ours[output] for output, count in theirs.items()) / max(len(pairs), 1)
    return max(agreed - by_chance, 0) / (len(pairs) - by_chance + 1)
