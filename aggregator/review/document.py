"""The YAML that an answer and a record share. Values stay text, so that an ID such as `007` means what it says."""

import re
from collections.abc import Callable, Mapping, Sequence

import yaml

from aggregator.errors import UserError
from aggregator.lessons import values
from aggregator.lessons.decoding import clean
from aggregator.review.model import Named, Review, Same
from aggregator.text import printable, shorten

VERDICTS = ("same", "same-incident", "apart", "no-lesson")
MAX_RULE = 1000  # characters
MAX_APART = 200  # entries in one list, every two of which are a verdict
_DEEPEST = 6
_NOTHING = ("", "~", "null")
_USUAL_ID = re.compile(r"[A-Z]{1,5}-[0-9a-f]{1,8}(?:-[0-9A-Z]{1,4})?")  # a record has thousands, and none needs masking
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Document:
    """One file's YAML. Whatever has another shape than is asked for is refused, with its line."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        try:
            self._check_events(text)
            self.top: yaml.Node | None = yaml.compose(text, _LOADER)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            fix = "indent with spaces, and put quotes around a text that holds a colon or starts with a backtick"
            raise UserError(f"{name}:{line}: this is not valid YAML ({error.problem}); {fix}") from None
        except (yaml.YAMLError, ValueError, OverflowError):
            raise UserError(f"{name} holds a byte or an escape that is not text; save it as UTF-8") from None

    def _check_events(self, text: str) -> None:
        """Deep nesting and aliases could make a small file cost much."""
        depth = 0
        for event in yaml.parse(text, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST or isinstance(event, yaml.AliasEvent):
                place = f"{self.name}:{event.start_mark.line + 1 if event.start_mark else 1}"
                raise UserError(f"{place}: this is nested too deeply, or is an alias; write each list out")

    def refusal(self, node: yaml.Node, message: str) -> UserError:
        """The error for a fault at this node."""
        return UserError(f"{self.name}:{node.start_mark.line + 1}: {message}")

    def fields(self, node: yaml.Node | None, allowed: Sequence[str] = ()) -> dict[str, yaml.Node]:
        """A mapping's values by name. With nothing `allowed`, any name is."""
        if node is None or _is_nothing(node):
            return {}
        wanted = ", ".join(allowed) or "names with their values"
        if not isinstance(node, yaml.MappingNode):
            raise self.refusal(node, f"a mapping is wanted here; it takes {wanted}")
        found = {}
        for name_node, value in node.value:
            name = self.text(name_node)
            if allowed and (name := name.lower().replace("_", "-")) not in allowed:
                raise self.refusal(name_node, f"{shorten(name, 60)!r} is not known here; write one of {wanted}")
            if name in found:
                raise self.refusal(name_node, f"{shorten(name, 60)!r} stands twice; put its items in one list")
            found[name] = value
        return found

    def items(self, node: yaml.Node | None, example: str) -> list[yaml.Node]:
        """A list's items."""
        if node is None or _is_nothing(node):
            return []
        if not isinstance(node, yaml.SequenceNode):
            raise self.refusal(node, f"a list is wanted here, as in {example}")
        return list(node.value)

    def text(self, node: yaml.Node | None) -> str:
        """A value, masked and on one line."""
        if node is None or _is_nothing(node):
            return ""
        if not isinstance(node, yaml.ScalarNode):
            raise self.refusal(node, "one value is wanted here; put quotes around it if it holds a colon or a bracket")
        if _USUAL_ID.fullmatch(node.value):
            return str(node.value)
        if len(node.value) > MAX_RULE:
            raise self.refusal(node, f"this text is over the limit of {MAX_RULE:,} characters; shorten it")
        return printable(values.prose((clean(node.value).strip(), MAX_RULE))[0])

    def verdicts(self, fields: Mapping[str, yaml.Node], lesson: Callable[[yaml.Node], Named]) -> Review:
        """The four kinds of verdict. `lesson` reads one of their entries."""

        def lessons(node: yaml.Node | None, example: str) -> tuple[Named, ...]:
            return tuple(map(lesson, self.items(node, example)))

        def same(node: yaml.Node) -> Same:
            parts = self.fields(node, ("key", "entries", "rule"))
            key, entries = self.text(parts.get("key")), lessons(parts.get("entries"), "entries: [A, B]")
            if not (key and entries):
                raise self.refusal(node, f"'same' needs a key and entries, as in {{key: {key or 'a.b'}, entries: [A]}}")
            return Same(values.name(key), entries, self.text(parts.get("rule")))

        def lists(name: str) -> tuple[tuple[Named, ...], ...]:
            example = f"{name}: [[A, B], [C, D]]"
            found = []
            for node in self.items(fields.get(name), example):
                found.append(lessons(node, example))
                if not 2 <= len(found[-1]) <= MAX_APART:
                    raise self.refusal(node, f"a list under {name!r} takes 2 to {MAX_APART} entries, as in {example}")
            return tuple(found)

        return Review(
            path=self.name,
            same=tuple(map(same, self.items(fields.get("same"), "same: [{key: a.b, entries: [A, B]}]"))),
            same_incident=lists("same-incident"),
            apart=lists("apart"),
            no_lesson=lessons(fields.get("no-lesson"), "no-lesson: [A, B]"),
        )


def _is_nothing(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NOTHING
