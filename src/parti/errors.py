"""The errors that users are meant to read."""


class PartiError(Exception):
    """A problem the user can fix. The message names the item, the cause and, where there is one, the cure."""


class ModelUnavailableError(PartiError):
    """A pretrained model is neither cached nor downloadable."""
