"""The actions of one problem and their outcomes, by number and by the names that people use."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .action import Action
from .arrays import Floats
from .errors import InputError, suggestion
from .outcomes import OutcomeWords
from .text import one_line
from .units import Units


@dataclass(frozen=True, eq=False)
class Actions:
    """`actions[test]` is the `Action` with that number. Solvers use numbers, and readers names."""

    names: tuple[str, ...]
    costs: Floats
    outcomes: Callable[[int], Sequence[str]]
    """Gives the names of the outcomes of one action."""
    described: Mapping[str, Action]
    """What the user said of some actions, by name. Each of the others is a plain test."""
    units: Units
    """The units of all costs and durations."""

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, test: int) -> Action:
        test = self.number(test)
        name = self.names[test]
        return self.described.get(name) or Action(name, cost=float(self.costs[test]))

    def __iter__(self) -> Iterator[Action]:
        return (self[test] for test in range(len(self)))

    def number(self, test: int | str) -> int:
        """The number of the action that a caller means, by its name or its number."""
        if isinstance(test, str):
            return self.named(test)
        if isinstance(test, int | np.integer) and 0 <= test < len(self.names):
            return int(test)
        raise InputError(f"there is no test {test}; give a name, or 0 to {len(self.names) - 1}")

    def named(self, name: str) -> int:
        """The number of the action with this name, in any letter case."""
        test = self._numbers.get(name)
        if test is None:
            test = self._numbers.get(one_line(str(name)).strip().casefold())
        if test is None:
            raise InputError(f"there is no test {name!r}; {suggestion(str(name), self.names)}")
        return test

    def numbered(self, test: int | str, outcome: int | str) -> tuple[int, int]:
        """The numbers of an action and its outcome, each given by its name or its number."""
        test = self.number(test)
        is_number = isinstance(outcome, int | np.integer | np.bool_)
        if is_number and 0 <= outcome < len(self.outcomes(test)):
            return test, int(outcome)
        return test, self.outcome_named(test, str(outcome))

    def outcome_words(self, test: int) -> OutcomeWords:
        return OutcomeWords(self[test], self.outcomes(test))

    def outcome_named(self, test: int, word: str) -> int:
        """The outcome that a person means: by the user's own word, its name, or one like "ok"."""
        return self.outcome_words(test).number(str(word))

    def outcome_recorded(self, test: int, name: str) -> int:
        """The outcome in a saved plan or an event log. Those never use the user's own words."""
        return OutcomeWords(Action(self.names[test]), self.outcomes(test)).number(name)

    def check_own_words(self) -> None:
        """Refuse own words for outcomes that leave two outcomes of a test with one word."""
        for label, action in self.described.items():
            if action.if_closed or action.if_open:
                # A section test is described before the job that makes it an action is posed.
                test = self._numbers.get(label)
                names = ("open", "closed") if test is None else self.outcomes(test)
                OutcomeWords(action, names).check()

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """By exact name, and by the name in lower case unless two differ in nothing else."""
        folded = [one_line(name).casefold() for name in self.names]
        uses = Counter(folded)
        by_folded_name = {name: test for test, name in enumerate(folded) if uses[name] == 1}
        by_exact_name = {name: test for test, name in enumerate(self.names)}
        return by_folded_name | by_exact_name
