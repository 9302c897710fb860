"""Choosing which of the tokens that were found to take into the study."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QListWidget, QListWidgetItem, QWidget

from phonbench.api.candidates import SpeakerRule, with_speaker
from phonbench.formats.phones import plain_label
from phonbench.study.marks import title_of
from phonbench.study.worklist import Entry
from phonbench_app.panels.forms import Form
from phonbench_app.views import theme

LABEL = Qt.ItemDataRole.UserRole
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class TokenChooser(Form):
    def __init__(self, parent: QWidget, found: Sequence[Entry]) -> None:
        self._found, columns = found, QWidget()
        self._labels = [(title_of(t.kind or ""), plain_label(t.consonant), plain_label(t.context)) for _, t in found]
        self.lists = [QListWidget() for _ in range(3)]
        self.speaker = QComboBox()
        self.speaker.addItems(get_args(SpeakerRule))
        self.speaker.setCurrentText("folder" if any("/" in entry.recording for entry in found) else "nothing")
        grid = QGridLayout(columns)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, (title, choices) in enumerate(zip(("Kinds", "Consonants", "Contexts"), self.lists, strict=True)):
            choices.setFont(theme.ipa_font(choices.font(), 1.05))
            for label, count in sorted(Counter(labels[column] for labels in self._labels).items()):
                item = QListWidgetItem(f"{label or 'no label'}   ({count:,})", choices)
                item.setData(LABEL, label)
                item.setCheckState(CHECKED)
            choices.itemChanged.connect(self._count)
            every = QCheckBox(title)
            every.setChecked(True)
            every.clicked.connect(lambda on, choices=choices: self._tick_all(choices, on))
            grid.addWidget(every, 0, column)
            grid.addWidget(choices, 1, column)
        advice = "Tick the tokens to take into the study. Those that it has already are not added twice."
        super().__init__(
            parent,
            "Choose tokens",
            {"": columns, "Speaker, if the labels name none, is the file's": self.speaker},
            advice,
        )
        self.resize(600, 480)
        self._count()

    def _tick_all(self, choices: QListWidget, on: bool) -> None:
        with QSignalBlocker(choices):
            for row in range(choices.count()):
                choices.item(row).setCheckState(CHECKED if on else UNCHECKED)
        self._count()

    def _ticked(self) -> list[Entry]:
        items = [[choices.item(row) for row in range(choices.count())] for choices in self.lists]
        kinds, consonants, contexts = ({i.data(LABEL) for i in column if i.checkState() == CHECKED} for column in items)
        pairs = zip(self._found, self._labels, strict=True)
        return [entry for entry, (k, c, v) in pairs if k in kinds and c in consonants and v in contexts]

    def _count(self) -> None:
        count = len(self._ticked())
        self.ok.setText(f"Add {count:,} token" + "s" * (count != 1))
        self.ok.setEnabled(count > 0)

    def chosen(self) -> list[Entry]:
        rule = get_args(SpeakerRule)[self.speaker.currentIndex()]
        return [with_speaker(entry, rule) for entry in self._ticked()]
