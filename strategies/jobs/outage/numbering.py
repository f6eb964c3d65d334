"""Which number each action has in an outage. The models call this; no other file works it out.

With n switches, action i tests switch i, and is called its *own test*. Where parts are replaced,
action n + i replaces it. The *others*, section tests and repairs, follow. An own test or a
replacement that does not exist keeps its number, so that this arithmetic holds, and the model never
offers it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from ....networks.action import Action
from ....networks.arrays import Ints
from ....networks.errors import InputError
from ....networks.network import Network

Numbers = TypeVar("Numbers", int, Ints)


class Numbering(NamedTuple):
    size: int
    """The number of switches."""
    first_other: int
    """The number of the first section test or repair."""

    @property
    def own_tests(self) -> slice:
        return slice(self.size)

    @property
    def replacements(self) -> slice:
        return slice(self.size, self.first_other)

    @property
    def others(self) -> slice:
        return slice(self.first_other, None)

    def is_own_test(self, action: int) -> bool:
        return action < self.size

    def is_other(self, action: int) -> bool:
        return action >= self.first_other

    def replacement_of(self, switch: Numbers) -> Numbers:
        return self.size + switch

    def switch_of(self, action: int) -> int:
        """The switch that an own test reads, or that a replacement closes."""
        return action % self.size


class NumberedActions(NamedTuple):
    actions: tuple[Action, ...]
    numbering: Numbering
    missing: frozenset[int]
    """The numbers of the own tests and replacements that do not exist."""


def numbered_actions(
    network: Network, actions: Iterable[Action] | None, recovers: Sequence[str], with_mends: bool
) -> NumberedActions:
    """Put the user's actions in their places. Unless `with_mends`, only the tests are kept.

    If `actions` is None, each switch is tested at the network's cost, and replaced for nothing once
    it is known to be open. A switch that `recovers` by itself is never replaced.
    """
    costs = zip(network.names, network.costs.tolist(), strict=True)
    usual = [Action(name, cost=cost) for name, cost in costs]
    if with_mends:
        usual += [
            Action(name, "replace", mends=(name,), needs_proof=True) for name in network.names
        ]
    # Every own test and replacement has a stand-in, which the user's action then overwrites.
    own = {(action.verb, action.name): action for action in usual}
    missing = set() if actions is None else set(own)
    others: list[Action] = []
    for action in actions or ():
        key = action.verb, action.name
        if action.checks is None and key in own:
            own[key] = action
            missing.discard(key)
        elif with_mends or action.verb == "test":
            others.append(action)
    missing.update(("replace", name) for name in recovers)

    every = *own.values(), *others
    for name, count in Counter(action.label for action in every).items():
        if count > 1:
            raise InputError(f"two actions are called {name!r}; rename one")
    numbers = frozenset(at for at, key in enumerate(own) if key in missing)
    return NumberedActions(every, Numbering(len(network.names), len(own)), numbers)
