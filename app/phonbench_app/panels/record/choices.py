"""What was chosen for the last sitting, which the next one starts from."""

from PySide6.QtCore import QSettings


def remember(settings: QSettings, **choices: str) -> None:
    for name, value in choices.items():
        settings.setValue(f"record/{name}", value)


def recalled(settings: QSettings, name: str) -> str:
    return str(settings.value(f"record/{name}", ""))
