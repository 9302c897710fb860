"""Light and dark themes."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from phonbench.report.colours import IPA_FONTS, THEMES, Theme


def current() -> Theme:
    return THEMES["dark" if QApplication.palette().window().color().lightness() < 128 else "light"]


def of_system() -> str:
    return "dark" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"


def apply(name: str) -> None:
    theme, role = THEMES.get(name, THEMES["light"]), QPalette.ColorRole
    palette = QPalette(QColor(theme.window), QColor(theme.window))
    for roles, colour in {
        (role.Base, role.ToolTipBase): theme.paper,
        (role.AlternateBase,): theme.window,
        (role.Button,): QColor(theme.window)
        .lighter(135 if name == "dark" else 100)
        .name(),  # outlines vanish in the dark
        (role.Text, role.WindowText, role.ButtonText, role.ToolTipText): theme.ink,
        (role.PlaceholderText,): theme.faint,
        (role.Highlight, role.Accent, role.Link): theme.accent,
        (role.HighlightedText,): "#FFFFFF",
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    QApplication.setPalette(palette)


def translucent(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def ipa_font(base: QFont, scale: float, *, bold: bool = False) -> QFont:
    font = QFont(base)
    font.setFamilies([*IPA_FONTS, base.family()])
    font.setPointSizeF(base.pointSizeF() * scale)
    font.setBold(bold)
    return font
