"""Parse the gates of fault trees in the Open-PSA Model Exchange Format 2.0, which is XML.

`open_psa_names.py` resolves the model's names, and `open_psa_values.py` gives its probabilities.
"""

import re
from collections.abc import Mapping
from contextlib import nullcontext
from functools import reduce

from ..networks.errors import InputError, located, some_of
from .open_psa_names import EVENTS, Definitions
from .open_psa_values import Expressions, truth_of
from .tree_model import (
    FaultTree,
    Mission,
    TreeBuilder,
    evaluate,
    file_marks,
    named_top,
    unused_note,
)
from .xml_elements import Element, parse_xml

_INPUT_COUNTS = {"not": 1, "imply": 2}
"""The connectives that take a fixed number of inputs. The others take one or more."""
_CONNECTIVES = "and", "or", "atleast", "not", "xor", "iff", "nand", "nor", "imply", "cardinality"
_LARGEST_COUNT = 10**9
"""The `max` of a cardinality gate may exceed its inputs, so any number of nine digits will do."""


def read_open_psa(
    files: Mapping[str, bytes], mission: Mission, top: str | None = None
) -> FaultTree:
    """One model from all of `files`, which are keyed by their names."""
    model = Definitions(_roots(files))
    builder = TreeBuilder()

    def inputs_of(element: Element) -> list[Element]:
        # What a basic event holds is its probability, and no part of the logic.
        return [] if element.tag == "define-basic-event" else model.inputs(element)

    def combine(element: Element, inputs: list[int]) -> int:
        if element.tag == "define-basic-event":
            return builder.basic_event(model.names[element])
        return _event(builder, element, inputs)

    gates = model.defined_by("define-gate")
    checked: dict[Element, None] = {}
    for gate in gates.values():  # a cycle is refused wherever it is
        evaluate(gate, inputs_of, lambda *_: None, model.names.get, checked)
    top_gate = _top_gate(gates, model.used, top)
    built: dict[Element, int] = {}
    formula = builder.formula(evaluate(top_gate, inputs_of, combine, model.names.get, built))

    events = model.defined_by("define-basic-event")
    notes = unused_note(name for name, each in events.items() if each not in built)
    if model.has_event_trees:
        notes.append("The model's event trees are not used.")
    values = Expressions(model, mission, notes)
    return FaultTree(
        formula,
        list(events),
        lambda name: values.probability(events[name]),
        lambda name: values.life(events[name]),
        notes,
    )


def _roots(files: Mapping[str, bytes]) -> list[Element]:
    roots: list[Element] = []
    for (name, data), mark in zip(files.items(), file_marks(list(files)), strict=True):
        with located(name) if mark else nullcontext():
            root = parse_xml(data, mark)
        if root.tag not in ("opsa-mef", "open-psa"):
            raise root.error("this is not an Open-PSA model, which starts with <opsa-mef>")
        roots.append(root)
    return roots


def _top_gate(gates: dict[str, Element], used: set[Element], chosen: str | None) -> Element:
    """The gate that the user has `chosen`, or else the only one that no other gate uses."""
    if not gates:
        raise InputError("the model has no gate; define one, or name the tree's file too")
    if chosen is not None:
        return gates[named_top(chosen, gates)]
    tops = [name for name, gate in gates.items() if gate not in used]
    if len(tops) > 1:
        mend = f"choose one, as in FILE.xml:{tops[0]}"
        raise InputError(f"the model has {len(tops)} top events, {some_of(tops)}; {mend}")
    return gates[tops[0]]


def _event(builder: TreeBuilder, element: Element, inputs: list[int]) -> int:
    """Add the event of one element to `builder`, given the events of its `inputs`."""
    tag = element.tag
    if tag == "constant":
        return builder.constant(truth_of(element))
    if tag == "define-house-event":
        if any(child.tag != "constant" for child in element.children):
            raise element.error('a house event is a constant; write <constant value="true"/>')
        return inputs[0] if inputs else builder.constant(False)
    if tag not in ("define-gate", *EVENTS, *_CONNECTIVES):
        raise element.error(f"it is not supported; the gates are {', '.join(_CONNECTIVES)}")
    if not inputs or len(inputs) != _INPUT_COUNTS.get(tag, len(inputs)):
        raise element.error(f"it cannot take {len(inputs)} inputs; correct them")

    match tag:
        case "and" | "nand":
            event = builder.at_least(len(inputs), inputs)
        case "or" | "nor":
            event = builder.at_least(1, inputs)
        case "atleast":
            event = builder.at_least(_count(element, "min", len(inputs)), inputs)
        case "cardinality":
            most = _count(element, "max", _LARGEST_COUNT)
            event = builder.between(_count(element, "min", min(most, len(inputs))), most, inputs)
        case "imply":
            event = builder.at_least(1, [builder.negation(inputs[0]), inputs[1]])
        case "xor" | "iff":
            # Both are parity: the iff of n inputs is their xor, negated if n is even.
            event = reduce(lambda one, other: builder.between(1, 1, [one, other]), inputs)
        case _:  # a not, a definition or a reference
            event = inputs[0]
    negated = tag in ("not", "nand", "nor") or (tag == "iff" and len(inputs) % 2 == 0)
    return builder.negation(event) if negated else event


def _count(element: Element, key: str, most: int) -> int:
    """The attribute `key` as a whole number from 0 to `most`."""
    text = element.required(key)
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) > most:
        raise element.error(f'{key}="{text}" does not fit; write a whole number from 0 to {most}')
    return int(text)
