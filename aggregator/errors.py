"""The one exception for what a user can put right."""


class UserError(Exception):
    """A refusal whose message is one line that gives the cause and the fix."""
