"""The forms of log, behind one interface."""

from importlib import import_module

from aggregator.lessons.formats.form import Form

# Each form's module, in the order in which they are tried.
_MODULES = {"entries": "entries", "file": "whole_file", "journal": "journal", "list": "bullets", "table": "table"}
FORM_NAMES = tuple(_MODULES)
_loaded: dict[str, Form] = {}


def form_named(name: str) -> Form:
    """The form of that name. It is imported on first use, since most runs need only the first."""
    if name not in _loaded:
        _loaded[name] = import_module(f"{__name__}.{_MODULES[name]}").FORM
    return _loaded[name]
