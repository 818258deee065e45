"""Reads coding agents' logs of lessons, says which problems recur, and proposes a rule for each."""

import os

TYPE_CHECKING = False  # `typing` would slow every hook down
if TYPE_CHECKING:
    from aggregator.pipeline import Result

__version__ = "1.4.0"


def scan(root: "str | os.PathLike[str]" = ".", **settings: object) -> "Result":
    """The result of scanning the project in `root`, whatever the working directory.

    The settings are the options of `learning-aggregator report`, with underscores: `path`, `as_of`, `lineage` and so
    on. They win over the project's settings file, and their paths are relative to `root`. A bad setting, or logs that
    are past a limit, raise `aggregator.errors.UserError`.
    """
    # Every hook imports this module, and so does the action on the runner's own Python, which may be old.
    from aggregator import pipeline
    from aggregator.settings import load_settings

    return pipeline.run(load_settings(settings, str, root=root))
