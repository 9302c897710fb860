"""Who is marking, which channel is shown, and the LPC settings."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QInputDialog, QSpinBox, QWidget

from phonbench.analysis import methods
from phonbench.analysis.settings import LpcSettings
from phonbench_app.bridge.session import Session

LONGEST_NAME = 60


class SettingsForm(QWidget):
    def __init__(self, session: Session, plots: QWidget) -> None:
        super().__init__()
        self._session = session
        self.judge, self.channel, self.method = QComboBox(), QComboBox(), QComboBox()
        self.order = QSpinBox(minimum=6, maximum=24)
        self.ceiling = QSpinBox(minimum=3000, maximum=8000, singleStep=100, suffix=" Hz")
        self.window_ms = QSpinBox(minimum=5, maximum=100, suffix=" ms")
        self._form = QFormLayout(self)
        self._form.setContentsMargins(4, 4, 0, 2)
        self._form.setVerticalSpacing(3)
        for title, combo in {"Judge": self.judge, "Channel": self.channel, "Formants": self.method}.items():
            self._form.addRow(title, combo)
            combo.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for title, box in {"LPC order": self.order, "LPC ceiling": self.ceiling, "LPC window": self.window_ms}.items():
            self._form.addRow(title, box)
            box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._lpc_chosen)
            box.editingFinished.connect(plots.setFocus)
        for index, (name, method) in enumerate(methods.FORMANTS.items()):
            self.method.addItem(name)
            self.method.setItemData(index, method.title, Qt.ItemDataRole.ToolTipRole)
        self.method.textActivated.connect(lambda name: session.choose_method("formants", name))
        self.judge.activated.connect(self._judge_chosen)
        self.channel.activated.connect(lambda index: session.use_channel(index + 1))
        session.edited.connect(self._refresh)

    def _refresh(self) -> None:
        session, editor, lpc = self._session, self._session.editor, self._session.choices.lpc
        if not editor:
            return
        self.judge.clear()
        self.judge.addItems([*sorted({session.judge, *editor.study.judges(editor.recording)}), "New judge…"])
        self.judge.setCurrentText(session.judge)
        self.channel.clear()
        self.channel.addItems(
            [f"{n} of {editor.audio.channel_count}" for n in range(1, editor.audio.channel_count + 1)]
        )
        self.channel.setCurrentIndex(editor.audio.channel - 1)
        self._form.setRowVisible(self.channel, editor.audio.channel_count > 1)
        self.method.setCurrentText(session.choices.formants)
        for box, value in {
            self.order: lpc.order,
            self.ceiling: lpc.ceiling_hz,
            self.window_ms: 1000 * lpc.window_s,
        }.items():
            with QSignalBlocker(box):
                box.setValue(round(value))

    def _lpc_chosen(self) -> None:
        lpc = LpcSettings(self.order.value(), round(self.ceiling.value(), -2), self.window_ms.value() / 1000)
        self._session.set_choices(replace(self._session.choices, lpc=lpc))

    def _judge_chosen(self, index: int) -> None:
        name = self.judge.itemText(index)
        if index == self.judge.count() - 1:
            name = QInputDialog.getText(self, "New judge", "The name to keep these marks under:")[0].strip()[
                :LONGEST_NAME
            ]
        # Names that differ only in case would share one folder on some disks.
        known = {self.judge.itemText(row).casefold(): self.judge.itemText(row) for row in range(self.judge.count() - 1)}
        self._session.set_judge(known.get(name.casefold(), name) or self._session.judge)
