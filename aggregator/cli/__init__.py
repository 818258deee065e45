"""The `learning-aggregator` command, and its exit codes."""

import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from aggregator.cli.arguments import parse
from aggregator.cli.output import say
from aggregator.errors import UserError


def program() -> NoReturn:
    """`main` as a whole process. Looking for cycles, while importing and again at exit, would take a fifth of a run."""
    gc.disable()
    code = main()
    gc.freeze()
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. 0 is a finished run, 1 a `--fail-on` or `lint` match, and 2 a refusal."""
    try:
        arguments = parse(list(sys.argv[1:] if argv is None else argv))
        if arguments.command == "check":  # it runs before every commit, and needs none of the scan's imports
            from aggregator.cli.check import check

            return check(arguments)
        from aggregator.cli.commands import run_command

        return run_command(arguments)
    except UserError as error:
        refusal = str(error)
    except MemoryError:
        refusal = "the logs need more memory than there is; name fewer, or move old ones out"
    except KeyboardInterrupt:
        return 130
    # Only here has the traceback let go of the scan, so that there is memory to print with.
    say(refusal)
    return 2
