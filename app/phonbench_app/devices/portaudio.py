"""The one way in to PortAudio, which may be missing, and which lists the devices only when it starts."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from phonbench.errors import InputError

_guard, _users = threading.Lock(), set[object]()


@contextmanager
def portaudio(refusal: str, *, rescan: bool = False) -> Iterator[Any]:
    """The sounddevice module. Its failures become an InputError that starts with `refusal`.

    A rescan finds a device that was plugged in or came back from sleep. It would close every stream, so it is
    left out while another thread has one.
    """
    try:
        import sounddevice
    except OSError as error:
        raise InputError(f"{refusal}, because the PortAudio library is not installed.") from error
    user = object()
    try:
        with _guard:
            if rescan and not _users:
                sounddevice._terminate()
                sounddevice._initialize()
            _users.add(user)
        yield sounddevice
    except sounddevice.PortAudioError as error:
        raise InputError(f"{refusal}, because there is no usable sound device ({error.args[0]}).") from error
    finally:
        _users.discard(user)
