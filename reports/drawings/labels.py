"""Labels beside the points of a plot, placed when it is drawn so that none overlap."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from .style import INK, plain

_PLACES = (
    ((0, 6), "center", "bottom"),
    ((0, -6), "center", "top"),
    ((2, 6), "right", "bottom"),
    ((-2, 6), "left", "bottom"),
    ((-2, -6), "left", "top"),
)
"""Where a label is tried, in turn: its offset in points, and its two alignments."""


class PointLabels(Artist):
    """The first `most` of the labels that find room are shown, each with a ring on its point."""

    zorder = -1  # drawn first, as it places the others

    def __init__(
        self, ax: Axes, labels: Sequence[tuple[tuple[float, float], str]], most: int
    ) -> None:
        super().__init__()
        self.ax = ax
        self.most = most
        backing = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.85}
        style: dict[str, Any] = {"size": 8, "color": INK, "bbox": backing, "in_layout": False}
        self.labels = [
            ax.annotate(plain(text), at, (0, 0), textcoords="offset points", zorder=5, **style)
            for at, text in labels
        ]
        self.rings = [
            ax.plot(*at, "o", ms=4, mfc="white", mec=INK, mew=0.9, zorder=4)[0] for at, _ in labels
        ]
        ax.add_artist(self)

    def draw(self, renderer: Any) -> None:
        taken: list[Bbox] = []  # two boxes for each label that is shown: its own and its ring's
        for label, ring in zip(self.labels, self.rings, strict=True):
            x, y = self.ax.transData.transform(label.xy)
            spot = Bbox([[x, y], [x, y]]).padded(renderer.points_to_pixels(2.5))
            label.set_visible(True)  # or it could not be measured
            room = None
            if len(taken) < 2 * self.most and not spot.count_overlaps(taken):
                room = self._find_room(label, taken, renderer)
            label.set_visible(room is not None)
            ring.set_visible(room is not None)
            if room is not None:
                taken += [room, spot]

    def _find_room(self, label: Any, taken: list[Bbox], renderer: Any) -> Bbox | None:
        """Move a label to the first free place within the axes, and return its box there."""
        for offset, across, upright in _PLACES:
            label.set(position=offset, horizontalalignment=across, verticalalignment=upright)
            box = label.get_window_extent(renderer).padded(renderer.points_to_pixels(1.5))
            if self.ax.bbox.count_contains(box.corners()) == 4 and not box.count_overlaps(taken):
                return box
        return None
