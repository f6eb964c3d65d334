"""Fault trees in the Open-PSA Model Exchange Format 2.0."""

import re
from functools import reduce

from ..networks.errors import InputError, some_of
from .open_psa_names import EVENTS, Definitions
from .open_psa_values import truth_of, value_of
from .tree_model import FaultTree, TreeBuilder, evaluate, given_time, named_top, unused_note
from .xml_elements import Element, parse_xml

_INPUT_COUNTS = {"not": 1, "imply": 2}
_CONNECTIVES = "and", "or", "atleast", "not", "xor", "iff", "nand", "nor", "imply", "cardinality"
_MEANS = "Each random deviate counts as its mean."


def read_open_psa(data: bytes, mission_time: float | None, top: str | None = None) -> FaultTree:
    root = parse_xml(data)
    if root.tag not in ("opsa-mef", "open-psa"):
        raise root.error("this is not an Open-PSA model, which starts with <opsa-mef>")
    model, builder = Definitions(root), TreeBuilder()
    built: dict[Element, int] = {}
    checked: dict[Element, None] = {}

    def combine(element: Element, inputs: list[int]) -> int:
        if element.tag == "define-basic-event":
            return builder.basic_event(model.names[element])
        return _event(builder, element, inputs)

    def inputs_of(element: Element) -> list[Element]:
        return [] if element.tag == "define-basic-event" else model.inputs(element)

    gates = {name: each for each, name in model.names.items() if each.tag == "define-gate"}
    for gate in gates.values():  # a cycle is refused wherever it is
        evaluate(gate, inputs_of, lambda *_: None, model.names.get, checked)
    tops = [name for name, gate in gates.items() if gate not in model.used]
    if not gates:
        raise InputError("the model has no gate; define one")
    if top is None and len(tops) > 1:
        mend = f"choose one, as in FILE.xml:{tops[0]}"
        raise InputError(f"the model has {len(tops)} top events, {some_of(tops)}; {mend}")
    top_gate = gates[tops[0] if top is None else named_top(top, gates)]
    formula = builder.formula(evaluate(top_gate, inputs_of, combine, model.names.get, built))

    events = {name: each for each, name in model.names.items() if each.tag == "define-basic-event"}
    notes = unused_note(name for name, each in events.items() if each not in built)
    values = _Values(model, mission_time, notes)
    return FaultTree(formula, list(events), lambda n: values.probability(events[n]), notes)


def _event(builder: TreeBuilder, element: Element, inputs: list[int]) -> int:
    tag = element.tag
    if tag == "constant":
        return builder.constant(truth_of(element))
    if tag == "define-house-event":
        if any(child.tag != "constant" for child in element.children):
            raise element.error('a house event is a constant; write <constant value="true"/>')
        return inputs[0] if inputs else builder.constant(False)
    if tag not in ("define-gate", *EVENTS, *_CONNECTIVES):
        raise element.error(f"it is not supported as a gate; use {', '.join(_CONNECTIVES)}")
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
            most = _count(element, "max", 10**9)
            event = builder.between(_count(element, "min", min(most, len(inputs))), most, inputs)
        case "imply":
            event = builder.at_least(1, [builder.negation(inputs[0]), inputs[1]])
        case "xor" | "iff":
            event = reduce(lambda one, other: builder.between(1, 1, [one, other]), inputs)
        case _:
            event = inputs[0]
    negated = tag in ("not", "nand", "nor") or (tag == "iff" and len(inputs) % 2 == 0)
    return builder.negation(event) if negated else event


def _count(element: Element, key: str, most: int) -> int:
    text = element.required(key)
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) > most:
        raise element.error(f'{key}="{text}" does not fit; write a whole number from 0 to {most}')
    return int(text)


class _Values:
    def __init__(self, model: Definitions, mission_time: float | None, notes: list[str]) -> None:
        self._model, self._mission_time, self._notes = model, mission_time, notes
        self._values: dict[Element, float] = {}
        self._time_unit: str | None = None

    def probability(self, event: Element) -> float | None:
        if not event.children:
            return None
        model = self._model
        value = evaluate(event, model.inputs, self._combine, model.names.get, self._values)
        if not 0 <= value <= 1:
            raise event.error(f"{value:g} is not a probability; give one from 0 to 1")
        return value

    def _combine(self, element: Element, arguments: list[float]) -> float:
        self._check_unit(element)
        if element.tag.endswith("-deviate") and _MEANS not in self._notes:
            self._notes.append(_MEANS)
        if element.tag == "system-mission-time":
            try:
                return given_time(self._mission_time)
            except InputError as error:
                raise element.error(str(error)) from None
        if element.tag in ("parameter", "define-parameter", "define-basic-event"):
            if not arguments:
                raise element.error('it has no value; add one like <float value="0.001"/>')
            return arguments[0]
        return value_of(element, arguments)

    def _check_unit(self, element: Element) -> None:
        """The format converts no units, and only the author knows whether the model does."""
        unit = element.attributes.get("unit", "")
        if unit == "fit":
            raise element.error('the unit fit is not supported; give the rate in "hours-1"')
        if (time_unit := unit.removesuffix("-1")) in ("hours", "years"):
            self._time_unit = self._time_unit or time_unit
            if time_unit != self._time_unit:
                raise element.error(f"it is in {unit}, and others in {self._time_unit}; use one")
