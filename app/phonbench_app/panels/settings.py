"""The row under the plots: the layers on show, the formant method, the LPC settings and the channel."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QLabel, QSpinBox, QWidget

from phonbench.analysis.settings import LpcSettings
from phonbench.study.offered import offered_methods
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.state import LAYERS


class MethodBox(QComboBox):
    def __init__(self, session: Session) -> None:
        super().__init__(minimumContentsLength=7)
        self._session = session
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.textActivated.connect(lambda name: session.choose_method("formants", name))

    def showPopup(self) -> None:
        assert self._session.study
        self.show_names(list(offered_methods(self._session.study, "formants")))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 20)
        super().showPopup()

    def show_names(self, names: list[str]) -> None:
        self.clear()
        self.addItems(names)
        self.setCurrentText(self._session.choices.formants)


class SettingsRow(QWidget):
    def __init__(self, session: Session, plots: QWidget, layer_actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._switches = session, {name: QCheckBox(LAYERS[name][0]) for name in layer_actions}
        self.method, self.channel = MethodBox(session), QComboBox()
        self.order = QSpinBox(minimum=6, maximum=24)
        self.ceiling = QSpinBox(minimum=3000, maximum=8000, singleStep=100, suffix=" Hz")
        self.window_ms = QSpinBox(minimum=5, maximum=100, suffix=" ms")
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 2, 4, 0)
        row.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
        row.addWidget(QLabel("Show"))
        for name, switch in self._switches.items():
            switch.clicked.connect(layer_actions[name].trigger)
            row.addWidget(switch)
        row.addStretch()
        for widget in (
            self.channel,
            QLabel("Formants"),
            self.method,
            QLabel(" LPC"),
            self.order,
            self.ceiling,
            self.window_ms,
        ):
            row.addWidget(widget)
        for control in (*self._switches.values(), self.channel, self.method):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for box, name in ((self.order, "order"), (self.ceiling, "ceiling"), (self.window_ms, "window")):
            box.setToolTip(f"LPC {name}")
            box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._lpc_chosen)
            box.editingFinished.connect(plots.setFocus)
        self.channel.activated.connect(lambda index: session.use_channel(index + 1))
        session.edited.connect(self._refresh)

    def _refresh(self) -> None:
        session, editor, lpc = self._session, self._session.editor, self._session.choices.lpc
        if not editor:
            return
        for name, switch in self._switches.items():
            switch.setChecked(name in session.layers)
            switch.setEnabled(name in session.allowed_layers)
        if self.channel.count() != (count := editor.audio.channel_count):
            self.channel.clear()
            self.channel.addItems([f"Channel {number}" for number in range(1, count + 1)])
        self.channel.setCurrentIndex(editor.audio.channel - 1)
        self.channel.setVisible(count > 1)
        if self.method.currentText() != session.choices.formants:
            self.method.show_names([session.choices.formants])
        for box, value in (
            (self.order, lpc.order),
            (self.ceiling, lpc.ceiling_hz),
            (self.window_ms, 1000 * lpc.window_s),
        ):
            with QSignalBlocker(box):
                box.setValue(round(value))

    def _lpc_chosen(self) -> None:
        lpc = LpcSettings(self.order.value(), round(self.ceiling.value(), -2), self.window_ms.value() / 1000)
        self._session.set_choices(replace(self._session.choices, lpc=lpc))
