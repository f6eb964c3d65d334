"""What a guided session must know, from the list of all worlds. No code is shared with it."""

from functools import cache

from .circuits import chance, is_closed, worlds


class Rack:
    """`known` maps a switch to 0 or 1. With `down`, only worlds with an open circuit exist."""

    def __init__(self, circuit, p, costs, down=False):
        self.p, self.costs, self.down = p, costs, down
        self.all = [(world, is_closed(circuit, world)) for world in worlds(list(p))]

    def fitting(self, known):
        return [(world, closed) for world, closed in self.all if known.items() <= world.items()]

    def possible(self, known):
        return [world for world, closed in self.fitting(known) if not (self.down and closed)]

    def with_deductions(self, known):
        first, *others = self.possible(known)
        return {
            name: value for name, value in first.items() if all(w[name] == value for w in others)
        }

    def verdict(self, known):
        answers = {closed for _, closed in self.fitting(self.with_deductions(known))}
        return None if len(answers) > 1 else "closed" if answers.pop() else "open"

    def within_reach(self, known, skipped):
        return any(
            self.verdict({name: world[name] for name in world if name not in skipped} | known)
            for world in self.possible(known)
        )

    def weight(self, known):
        return sum(chance(world, self.p) for world in self.possible(known))

    def chance_open(self, known, name):
        return self.weight(known | {name: 0}) / self.weight(known)

    def least_cost(self, skipped=()):
        """To a verdict, or to where none is within reach."""

        @cache
        def best(items):
            known = dict(items)
            if self.verdict(known) or not self.within_reach(known, skipped):
                return 0
            return min(
                self.costs[name]
                + sum(
                    self.weight(after) / self.weight(known) * best(frozenset(after.items()))
                    for after in (known | {name: 0}, known | {name: 1})
                    if self.possible(after)
                )
                for name in self.p.keys() - known.keys() - set(skipped)
            )

        return best(frozenset())


def tangled(rng, names, depth=2):
    """A circuit with repeated switches, NOT and ATLEAST."""
    if not depth:
        name = rng.choice(names)
        return ("NOT", name) if rng.random() < 0.25 else name
    inputs = [tangled(rng, names, rng.randrange(depth)) for _ in range(3)]
    return rng.choice([("AND", *inputs), ("OR", *inputs), ("ATLEAST", 2, *inputs)])
