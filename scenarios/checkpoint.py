"""Keep the finished points of a sweep in a file, so that an interrupted sweep can go on."""

from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import msgspec

from ..networks import InputError
from ..networks.errors import UnfitError, located
from ..simulator.scenario import Scenario
from ..simulator.sweeping import Outcome
from .files import read_bytes, write_text
from .problem_records import record_of
from .roster import Entry, file_of


class _CheckpointFile(msgspec.Struct, forbid_unknown_fields=True):
    format: Literal["switchdiag sweep"]
    format_version: Literal[1]
    points: dict[str, Outcome]


class Checkpoint:
    """The file at `path`, and its `points`: the outcome of each finished point, by its `digest`.

    The digest covers all that went into the point, so a stale outcome is never used.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.points: dict[str, Outcome] = {}
        with located(path):
            data = read_bytes(self.path) if self.path.exists() else b""
            if data:
                try:
                    self.points = msgspec.json.decode(data, type=_CheckpointFile).points
                except (msgspec.DecodeError, UnicodeError, RecursionError):
                    cause = "it is not a checkpoint that this version wrote"
                    raise InputError(f"{cause}; name another file") from None

    def add(self, key: str, outcome: Outcome) -> None:
        """Record a finished point, and write the whole file anew."""
        self.points[key] = outcome
        file = _CheckpointFile("switchdiag sweep", 1, self.points)
        write_text(self.path, msgspec.json.encode(file).decode())


def digest(
    scenario: Scenario, named: Mapping[str, Entry] | None, checks: int | None, seed: int
) -> str:
    """A SHA-256 hash of all that decides the outcome of one point of a sweep.

    That is the version of this package, the scenario, the strategies `named`, the number of
    `checks` to simulate, and the `seed`.
    """
    try:
        _, problem = record_of(scenario.problem)
    except UnfitError:
        problem = _pickled(scenario.problem)
    entries = {name: _content(entry) for name, entry in (named or {}).items()}
    work = scenario.parts, scenario.other_actions, scenario.access, scenario.units
    procedure = scenario.procedure and _content(scenario.procedure)
    run = scenario.settings, entries, procedure, checks, str(seed)
    return sha256(msgspec.json.encode((version("switchdiag"), problem, work, run))).hexdigest()


def _content(entry: Entry) -> tuple[str, bytes]:
    """What identifies a strategy: a name, a path with the file's bytes, or a function's code."""
    if file := file_of(entry):
        with located(file):
            return str(entry), read_bytes(file)
    return (entry, b"") if isinstance(entry, str) else ("", _pickled(entry))


def _pickled(thing: object) -> bytes:
    """The bytes of a user's own object, with its code, as a function may pickle by name alone."""
    import cloudpickle

    return cloudpickle.dumps((thing, getattr(thing, "__code__", None)))
