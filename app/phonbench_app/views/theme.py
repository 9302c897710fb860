"""Light and dark themes. The colours of marks are Okabe and Ito's, which colour-blind readers can tell apart."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from phonbench.study.marks import FORMANT_KINDS, MarkKind

FORMANT_COLOURS = ("#E69F00", "#56B4E9", "#00B884")
LPC_COLOUR = "#E8392B"


@dataclass(frozen=True)
class Theme:
    paper: str  # behind plots and tables
    window: str
    ink: str
    faint: str
    rule: str
    accent: str
    pulse: str
    landmark: str
    cursor: str = "#D55E00"

    def colour_of(self, kind: MarkKind) -> str:
        if kind in FORMANT_KINDS:
            return FORMANT_COLOURS[FORMANT_KINDS.index(kind)]
        return self.pulse if kind == "pulse" else self.landmark


THEMES = {
    "light": Theme("#FFFFFF", "#F2F3F5", "#1C1E21", "#6B7280", "#D3D6DB", "#0072B2", "#0072B2", "#B8478A"),
    "dark": Theme("#15171A", "#24272C", "#E6E8EB", "#9AA1AC", "#3D424A", "#2F86BD", "#56B4E9", "#E58FC0"),
}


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
