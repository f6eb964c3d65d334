"""Parse XML into elements that know their line, so that errors can name it.

No entity is expanded and no other file is opened, so a file cannot grow beyond its own size.
"""

from dataclasses import dataclass, field
from itertools import count
from xml.parsers import expat

from ..networks.errors import InputError, LimitError

MOST_ELEMENTS = 1_000_000


@dataclass(eq=False, slots=True)
class Element:
    """An XML element. Its tag has no namespace prefix, and it is equal only to itself."""

    tag: str
    attributes: dict[str, str]
    place: str
    """Its line, and its file if the model has several."""
    children: list["Element"] = field(default_factory=list)
    text: str = ""

    def error(self, message: str) -> InputError:
        """The error to raise about this element. It names the element and its line."""
        name = f' name="{self.attributes["name"]}"' if "name" in self.attributes else ""
        return InputError(f"{self.place}: <{self.tag}{name}>: {message}")

    def required(self, key: str) -> str:
        """The value of the attribute `key`, which must be there and not be empty."""
        value = self.attributes.get(key)
        if not value:
            raise self.error(f'it has no {key}; add {key}="..."')
        return value


def parse_xml(data: bytes, of_file: str = "") -> Element:
    """The root element. `of_file`, such as " of data.xml", follows the line in each place."""
    parser = expat.ParserCreate()
    path = [Element("", {}, "")]  # the elements that are open, under a holder for the root
    counted = count(1)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if next(counted) > MOST_ELEMENTS:
            raise LimitError(f"it is over the limit of {MOST_ELEMENTS:,} elements; split the model")
        trimmed = {key: value.strip() for key, value in attributes.items()}
        element = Element(
            tag.rpartition(":")[2], trimmed, f"line {parser.CurrentLineNumber}{of_file}"
        )
        path[-1].children.append(element)
        path.append(element)

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(
            f"line {parser.CurrentLineNumber}: the entity {name!r} is not supported; "
            "write its content in its place"
        )

    def refuse_default(tag: str, key: str, kind: str, default: str | None, required: int) -> None:
        if default is not None:
            raise InputError(
                f"line {parser.CurrentLineNumber}: a default for {key!r} is not supported; "
                f"write it in each <{tag}>"
            )

    def add_text(text: str) -> None:
        if not text.isspace():
            path[-1].text += text

    parser.buffer_text = True
    parser.CharacterDataHandler = add_text
    parser.AttlistDeclHandler = refuse_default
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: path.pop()
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"it is not valid XML ({error}); mend it there") from None
    return path[0].children[0]
