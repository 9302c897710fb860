"""Dialogs that ask for a few values, and a keyboard of IPA letters for those that ask for labels."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLabel,
    QLineEdit,
    QToolButton,
    QWidget,
)

from phonbench_app.views import theme

IPA_ROWS = (
    "ŋ ɲ ɳ ɱ ɴ ɡ ɟ ʈ ɖ ɢ ʔ ɓ ɗ ɾ ɽ ʀ ʙ",
    "ɸ β θ ð ʃ ʒ ʂ ʐ ɕ ʑ ç ʝ ɣ χ ʁ ħ ʕ",
    "ɦ ɬ ɮ ʋ ɹ ɻ ɰ ɥ ʍ ɭ ʎ ɫ ǀ ǃ ǁ ǂ ʘ",
    "ɪ ʏ ɨ ʉ ɯ ʊ ø ɘ ɵ ɤ ə ɚ ɛ œ ɜ ɝ ʌ",
    "ɔ æ ɐ ɑ ɒ ˈ ˌ ː ʰ ʷ ʲ ʼ \u0303 \u0325 \u032a \u0329 \u031a",
)


class Form(QDialog):
    def __init__(
        self, parent: QWidget, title: str, rows: Mapping[str, QWidget], advice: str = "", verb: str = "OK"
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self.rows = QFormLayout(self)
        if advice:
            self.rows.addRow(QLabel(advice, textFormat=Qt.TextFormat.PlainText, wordWrap=True))
        for name, widget in rows.items():
            self.rows.addRow(name, widget) if name.strip() else self.rows.addRow(widget)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setText(verb)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.rows.addRow(buttons)

    def ask(self) -> bool:
        accepted = bool(self.exec())
        self.deleteLater()
        return accepted


class IpaKeys(QWidget):
    """Types into whichever box of its dialog has the focus."""

    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(1)
        for row, signs in enumerate(IPA_ROWS):
            for column, sign in enumerate(signs.split()):
                key = QToolButton(autoRaise=True)
                key.setText("◌" * ("\u0300" <= sign <= "\u036f") + sign)
                key.setFont(theme.ipa_font(self.font(), 1.35))
                key.setFixedSize(29, 29)
                key.setFocusPolicy(Qt.FocusPolicy.NoFocus)
                key.clicked.connect(lambda _=False, sign=sign: self._type(sign))
                grid.addWidget(key, row, column)

    def _type(self, sign: str) -> None:
        if isinstance(box := self.window().focusWidget(), QLineEdit):
            box.insert(sign)


def label_box(text: str) -> QLineEdit:
    box = QLineEdit(text)
    box.setFont(theme.ipa_font(box.font(), 1.2))
    box.selectAll()
    return box
