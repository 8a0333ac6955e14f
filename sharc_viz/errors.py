"""The one error that users are meant to read."""


class SharcError(ValueError):
    """Bad input or a failed service. The message names the cause and the way out, and is shown as it is."""
