"""The symbol table of an Open-PSA model: its definitions, and what each name in it refers to.

Definitions stand in nested containers (fault trees and components). The names of the containers
around a definition are its scope, and with its own name they make its dotted path. A public
definition is also known everywhere by its bare name. Parameters and events have separate names.
"""

from ..networks.errors import LimitError, suggestion
from .xml_elements import Element

EVENTS = "event", "gate", "basic-event", "house-event"
"""The tags that refer to an event."""
MOST_NESTED = 30
"""The most containers that may stand around a definition."""
LONGEST_PATH = 1000
"""The most characters in all their names together."""

_DEFINITIONS = "define-gate", "define-basic-event", "define-house-event", "define-parameter"
_CONTAINERS = "define-fault-tree", "define-component", "model-data"
_REMARKS = "label", "attributes"
_EVENT_TREES = "event-tree", "initiating-event", "rule", "consequence", "consequence-group"
"""The parts of event trees, which use fault trees but do not change them, and so are skipped."""
_MENDS = {
    "include": "name all the files together in its place, as in: inspect tree.xml data.xml",
    "define-CCF-group": "write each common cause as a basic event, in an <or> with each member",
}


class Definitions:
    """The definitions under the `roots` of a model's files, with every reference resolved."""

    def __init__(self, roots: list[Element]) -> None:
        self.names: dict[Element, str] = {}
        """Each definition, in the file's order. A private one is known by its dotted path."""
        self.used: set[Element] = set()
        """The definitions to which something refers."""
        self._targets: dict[Element, Element] = {}
        """The definition that each reference names."""
        self._by_path: dict[tuple[bool, str], Element] = {}
        """Each definition, by whether it is a parameter and by its path."""
        self._public: dict[tuple[bool, str], Element] = {}
        """Each public definition, by whether it is a parameter and by its bare name."""
        self._scopes: dict[Element, list[str]] = {}
        self.units: set[str | None] = set()
        """The values of all `unit` attributes within definitions."""
        self.has_event_trees = False
        for root in roots:
            self._collect(root, [], private=False)
        # The list is a copy, since a reference to an undeclared basic event adds a definition.
        for definition, scope in list(self._scopes.items()):
            self._resolve_within(definition, scope)

    def defined_by(self, tag: str) -> dict[str, Element]:
        """The definitions with a tag such as "define-gate", by name and in the file's order."""
        return {name: element for element, name in self.names.items() if element.tag == tag}

    def inputs(self, element: Element) -> list[Element]:
        """The definition that a reference names, or else the element's children."""
        return [self._targets[element]] if element in self._targets else element.children

    def _collect(self, container: Element, scope: list[str], private: bool) -> None:
        """Record all definitions within `container`. `private` is their default role."""
        if len(scope) > MOST_NESTED or sum(map(len, scope)) > LONGEST_PATH:
            raise LimitError(
                f"{container.place}: a component's path may have {MOST_NESTED} names and "
                f"{LONGEST_PATH:,} characters; flatten the model"
            )
        for element in container.children:
            role = element.attributes.get("role", "private" if private else "public")
            if role not in ("private", "public"):
                raise element.error(f"the role {role!r} is not known; write private or public")
            if element.tag in _DEFINITIONS:
                self._define(element, scope, role == "private")
            elif element.tag == "model-data" and container.tag not in _CONTAINERS:
                self._collect(element, scope, private)
            elif element.tag in _CONTAINERS:
                self._collect(element, [*scope, element.required("name")], role == "private")
            elif element.tag.removeprefix("define-") in _EVENT_TREES:
                self.has_event_trees = True
            elif element.tag not in _REMARKS:
                mend = _MENDS.get(element.tag, "say the same with gates and basic events")
                raise element.error(f"it is not supported; {mend}")

    def _define(self, element: Element, scope: list[str], private: bool) -> None:
        element.children = [child for child in element.children if child.tag not in _REMARKS]
        if len(element.children) > 1:
            raise element.error(f"it holds {len(element.children)} expressions; keep one")
        name = element.required("name")
        is_parameter = element.tag == "define-parameter"
        path = ".".join([*scope, name])
        entries = [(self._by_path, path)]
        if not private:
            entries.append((self._public, name))
        for table, key in entries:
            earlier = table.setdefault((is_parameter, key), element)
            if earlier is not element:
                raise element.error(f"it is defined on {earlier.place} too; keep one")
        self.names[element] = path if private else name
        self._scopes[element] = scope

    def _resolve_within(self, definition: Element, scope: list[str]) -> None:
        """Resolve each reference inside one definition, and note the units that it names."""
        pending = [definition]
        while pending:
            element = pending.pop()
            pending += element.children
            self.units.add(element.attributes.get("unit"))
            if element.tag in (*EVENTS, "parameter"):
                target = self._resolve(element, scope)
                self._targets[element] = target
                self.used.add(target)

    def _look_up(self, name: str, is_parameter: bool, scope: list[str]) -> Element | None:
        """The definition of `name` in `scope`, or else a public one, or one in an outer scope."""

        def within(containers: list[str]) -> Element | None:
            return self._by_path.get((is_parameter, ".".join([*containers, name])))

        if target := within(scope) or self._public.get((is_parameter, name)):
            return target
        for depth in reversed(range(len(scope))):
            if target := within(scope[:depth]):
                return target
        return None

    def _resolve(self, reference: Element, scope: list[str]) -> Element:
        """The definition that `reference` names, which must be of the kind that it asks for."""
        name = reference.required("name")
        kind = reference.attributes.get("type", reference.tag)
        if reference.children:
            raise reference.error("a reference holds nothing; end it with />")
        target = self._look_up(name, reference.tag == "parameter", scope)
        if target is None and kind in ("event", "basic-event"):
            # The format lets a basic event go undeclared: the switch table can give its figures.
            target = Element("define-basic-event", {"name": name}, reference.place)
            self._define(target, [], private=False)
        if target is None:
            alike = self.defined_by(f"define-{kind}")
            mend = suggestion(name, alike) if alike else "define it"
            raise reference.error(f"it is not defined; {mend} (or name the file that has it too)")
        if kind != "event" and target.tag != f"define-{kind}":
            raise reference.error(f"{target.place} has it as <{target.tag}>; correct one")
        return target
