"""What can go wrong through no fault of the program. Messages are shown to the user as they are."""


class InputError(Exception):
    """A file or value that cannot be used. The message names it and the cause."""


class InputWarning(UserWarning):
    """A file that could be used only in part."""


class Cancelled(Exception):
    """The user stopped a batch."""
