"""Makes up names for the links of a graph that have none."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator


def link_names(links: Iterable[tuple[Hashable, Hashable, str | None]]) -> Iterator[str]:
    """Each link's own name, or else that of its ends: a-b, and a-b~2 for a second beside it."""
    links = list(links)
    uses = Counter(name for _, _, name in links if name)
    for one, other, name in links:
        if not name:
            ends = f"{one}-{other}"
            uses[ends] += 1
            name = ends if uses[ends] == 1 else f"{ends}~{uses[ends]}"
        yield name
