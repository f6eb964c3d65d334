"""Series-parallel reduction of a two-terminal graph. A *mesh* is what will not reduce further.

Two links side by side become one (an OR), and so do two links that meet at a junction with no other
(an AND). Junctions that lie on no path between the terminals are dropped. Each link that is left
stands for a series-parallel part, which is a node of a decision diagram in the layout of `bdd.py`.
"""

from typing import NamedTuple, TypeAlias

from .bdd import ASKS, FIRST_NODE

SOURCE_JUNCTION = 0
"""The number of the first terminal. The second is called the sink."""

Link: TypeAlias = tuple[int, int, int]
"""Two junctions and the number of the switch between them."""

Neighbours: TypeAlias = list[dict[int, int]]
"""`neighbours[a][b]` is the node of the link between junctions a and b."""


class Mesh(NamedTuple):
    """Each link, and each junction that can fail, is a node of a decision diagram."""

    neighbours: Neighbours
    """A junction that was reduced away has none."""
    junction_nodes: dict[int, int]
    """The node of each junction that can fail."""
    sink: int
    rows: list[int]
    """The diagram so far, three numbers a node: the verdicts, the switches, the reduced parts."""


def mesh_of(
    links: list[Link], junction_switches: dict[int, int], junctions: int, sink: int, switches: int
) -> Mesh | None:
    """Reduce a graph of so many `junctions` and `switches`. None if one link is all that is left.

    `junction_switches` has the switch of each junction that can fail.
    """
    rows = [0, 0, 0] * FIRST_NODE + [0, 0, 1] * switches
    rows[3 * FIRST_NODE + ASKS :: 3] = range(~0, ~switches, -1)  # the leaf of switch i asks ~i
    junction_nodes = {
        junction: FIRST_NODE + switch for junction, switch in junction_switches.items()
    }
    neighbours: Neighbours = [{} for _ in range(junctions)]
    mesh = Mesh(neighbours, junction_nodes, sink, rows)
    for one, other, switch in links:
        _add_link(mesh, one, other, FIRST_NODE + switch)
    _reduce(mesh)

    dead_ends = _dead_ends(neighbours, sink)
    if dead_ends:
        for junction in dead_ends:
            for other in neighbours[junction]:
                del neighbours[other][junction]
            neighbours[junction] = {}
        _reduce(mesh)
    is_one_link = neighbours[SOURCE_JUNCTION].keys() == {sink} and len(neighbours[sink]) == 1
    return None if is_one_link else mesh


def _joined(rows: list[int], first: int, second: int, series: bool) -> int:
    """Add a node for two nodes in series or in parallel, and return its number."""
    if rows[3 * second + ASKS] < 0:  # a leaf can only be asked, so it needs a node that asks it
        rows.extend((second, 0, 1))
        second = len(rows) // 3 - 1
    rows.extend((first, 0, second) if series else (first, second, 1))
    return len(rows) // 3 - 1


def _add_link(mesh: Mesh, one: int, other: int, node: int) -> None:
    """Link two junctions by `node`, in parallel with any link that they have."""
    neighbours = mesh.neighbours
    if other in neighbours[one]:
        node = _joined(mesh.rows, node, neighbours[one][other], series=False)
    neighbours[one][other] = neighbours[other][one] = node


def _reduce(mesh: Mesh) -> None:
    """Remove junctions of one or two neighbours, other than the terminals, while there are any."""
    neighbours, junction_nodes, sink, rows = mesh
    pending = list(range(len(neighbours)))
    for junction in pending:  # the list grows, as a removal may make a neighbour removable
        links = neighbours[junction]
        if not 1 <= len(links) <= 2 or junction in (SOURCE_JUNCTION, sink):
            continue
        neighbours[junction] = {}
        for other in links:
            del neighbours[other][junction]
            pending.append(other)
        if len(links) == 2:
            (one, inward), (other, outward) = links.items()
            if junction in junction_nodes:
                outward = _joined(rows, junction_nodes[junction], outward, series=True)
            _add_link(mesh, one, other, _joined(rows, inward, outward, series=True))


def _dead_ends(neighbours: Neighbours, sink: int) -> list[int]:
    """The junctions on no path between the terminals: each hangs from the rest by one junction.

    This is Hopcroft and Tarjan's depth-first search for biconnected components, as if one more
    link led from the source to the sink. All that is outside that link's component is dead.
    """
    source = SOURCE_JUNCTION
    depth = {source: 0, sink: 1}
    lowpoint = [0] * len(neighbours)  # the least depth that a link from its subtree reaches
    visited = [source, sink]
    dead: list[int] = []
    # Each entry is a junction, the neighbours that it has yet to try, and its place in `visited`.
    path = [(source, iter(neighbours[source]), 0), (sink, iter(neighbours[sink]), 1)]
    while path:
        junction, untried, place = path[-1]
        for other in untried:
            if other not in depth:
                depth[other] = lowpoint[other] = len(path)
                path.append((other, iter(neighbours[other]), len(visited)))
                visited.append(other)
                break
            if depth[other] < lowpoint[junction]:
                lowpoint[junction] = depth[other]
        else:
            path.pop()
            if junction in (source, sink):
                continue
            parent = path[-1][0]
            if lowpoint[junction] >= depth[parent]:  # the subtree hangs from the parent alone
                dead += visited[place:]
                del visited[place:]
            elif lowpoint[junction] < lowpoint[parent]:
                lowpoint[parent] = lowpoint[junction]
    return dead
