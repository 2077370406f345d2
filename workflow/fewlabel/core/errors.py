"""The one exception that users are meant to see."""


class InputError(Exception):
    """Something that the user gave is wrong. The message names the file, the place and the fix."""
