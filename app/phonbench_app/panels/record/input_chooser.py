"""Choosing the device, its channel and its rate, with a meter to see that the choice is right."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from phonbench.study.sittings.log import Input
from phonbench_app.bridge.microphone import Microphone
from phonbench_app.panels.record.choices import recalled, remember
from phonbench_app.panels.record.widgets import Note, button, row
from phonbench_app.views.gauges import LevelMeter


class InputChooser(QWidget):
    def __init__(self, microphone: Microphone, settings: QSettings) -> None:
        super().__init__()
        self._microphone, self._settings = microphone, settings
        self.device, self.channel, self.rate = QComboBox(placeholderText="No input"), QComboBox(), QComboBox()
        self.device.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.rescan, self.note = button("Rescan", microphone.rescan, takes_focus=True), Note(colour="cursor")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(self.device, self.rescan, stretched=0))
        layout.addLayout(row(self.channel, self.rate))
        layout.addWidget(LevelMeter(lambda: microphone.peak_db))
        layout.addWidget(self.note)
        self.device.activated.connect(self._choose_device)
        for box in (self.channel, self.rate):
            box.activated.connect(self._choose)
        microphone.listed.connect(self._list_devices)
        microphone.changed.connect(self._describe)

    def _list_devices(self) -> None:
        self.device.clear()
        self.device.addItems([device.name for device in self._microphone.devices])
        self.device.setCurrentIndex(max(self.device.findText(recalled(self._settings, "device")), 0))
        self._list_settings()
        self._listen()

    def _list_settings(self) -> None:
        self.channel.clear()
        self.rate.clear()
        if self._microphone.devices:
            device = self._microphone.devices[self.device.currentIndex()]
            self.channel.addItems([f"Channel {number + 1}" for number in range(device.channels)])
            for rate_hz in device.rates_hz:
                self.rate.addItem(f"{rate_hz / 1000:g} kHz", rate_hz)
            self.rate.setCurrentIndex(device.rates_hz.index(device.usual_rate_hz))
            if device.name == recalled(self._settings, "device"):
                self.channel.setCurrentText(recalled(self._settings, "channel"))
                self.rate.setCurrentText(recalled(self._settings, "rate"))
        for box in (self.device, self.channel, self.rate):
            box.setEnabled(box.count() > 0)

    def _choose_device(self) -> None:
        self._list_settings()
        self._choose()

    def _choose(self) -> None:
        boxes = {"device": self.device, "channel": self.channel, "rate": self.rate}
        remember(self._settings, **{name: box.currentText() for name, box in boxes.items()})
        self._listen()

    def _listen(self) -> None:
        if self.rate.count():
            chosen = Input(self.device.currentText(), self.channel.currentIndex() + 1, self.rate.currentData())
            self._microphone.use(chosen)

    def _describe(self) -> None:
        usual, note = recalled(self._settings, "device"), ""
        if problem := self._microphone.problem:
            note = f"{problem} Existing recordings can still be added."
        elif usual and self.device.count() and self.device.findText(usual) < 0:
            note = f"“{usual}”, which you chose last time, is not there. Plug it in and press Rescan."
        self.note.say(note)
