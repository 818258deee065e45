"""A refusal that a person overcomes by choosing for themselves. A command and a comment have their own ways to."""

from typing import Literal

from aggregator.errors import UserError

Choice = Literal["rule", "into"]
SET_INTO = "name the right file with 'into' in .learning-aggregator.yml"
_IN_A_COMMAND: dict[Choice, str] = {
    "rule": "give the rule in your own words with --rule",
    "into": "name the right file with --into, or with 'into' in .learning-aggregator.yml",
}


class NeedsChoice(UserError):
    """The rule's words, or its file, must come from a person. The message is for one who ran a command."""

    def __init__(self, cause: str, choice: Choice) -> None:
        super().__init__(f"{cause}; {_IN_A_COMMAND[choice]}")
        self.cause = cause
        self.choice = choice
