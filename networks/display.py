"""Rich display in Jupyter, for objects of the layers below `reports`."""

from pkgutil import resolve_name


class Displayed:
    def _repr_html_(self) -> str | None:
        # Looked up by name, and only by a notebook, so that no lower layer imports a higher one.
        return resolve_name(f"{__name__.partition('.')[0]}.reports.notebook:html_of")(self)
