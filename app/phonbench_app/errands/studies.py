"""Setting a study up, sharing it among judges, and getting its table out."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QHBoxLayout, QLineEdit, QSpinBox, QWidget

import phonbench
from phonbench.analysis.measures.protocol import Protocol, read_protocol, shipped_protocols
from phonbench.errors import InputError
from phonbench.study import teamwork
from phonbench.study.audit import STRATA, draw_audit
from phonbench.study.documents import Order
from phonbench.study.marks import AGAIN, first_sitting
from phonbench.study.pooling import ADJUDICATED, POOLED
from phonbench.study.study import Study
from phonbench.study.worklist import Entry, all_entries
from phonbench_app.errands.batches import export_table, formant_options
from phonbench_app.panels.forms import Form
from phonbench_app.panels.token_list import usable_name

if TYPE_CHECKING:
    from phonbench.api.batch import Monitor
    from phonbench_app.window import Window

OWN_PROTOCOL, NOBODY = "A protocol file of my own…", "nobody"


class ProtocolBox(QComboBox):
    def __init__(self, current: Protocol | None = None) -> None:
        super().__init__()
        self._protocols = list(dict.fromkeys([*filter(None, [current]), *map(read_protocol, shipped_protocols())]))
        self.addItems([*(protocol.title for protocol in self._protocols), OWN_PROTOCOL])

    def protocol(self) -> Protocol:
        from phonbench.analysis.measures.rows import schema_of

        if self.currentIndex() < len(self._protocols):
            return self._protocols[self.currentIndex()]
        if not (
            path := QFileDialog.getOpenFileName(
                self.window().parentWidget(), "Choose a protocol", "", "Protocols (*.toml)"
            )[0]
        ):
            raise InputError("No protocol was chosen.")
        schema_of(protocol := read_protocol(path))  # refuses a measure that does not exist
        return protocol


def start_study(window: "Window") -> None:
    """It is blind until the first token is in view, so that no other is seen by accident."""
    session = window.session
    if not (folder := QFileDialog.getExistingDirectory(window, "Choose the folder of recordings")):
        return
    judge, protocols = QLineEdit(session.judge), ProtocolBox()
    blind = QCheckBox("Mark blind, with no automatic result in view")
    advice = (
        "Blind marks tell you how good the automatic values are, and assisted marks are faster. "
        "Do any blind work first: once you have seen a token's proposals, it cannot be marked blind."
    )
    if not Form(
        window, "Start a study", {"Judge": judge, "Protocol": protocols, " ": blind}, advice, "Find tokens"
    ).ask():
        return
    name, protocol, is_blind = usable_name(judge.text(), []), protocols.protocol(), blind.isChecked()

    def prepare(study: Study) -> str:
        known = usable_name(name, study.judges())
        study.set_desk(known, blind=True)
        return known

    def go_on() -> None:
        session.check_may_edit()
        window.editor.study.set_protocol(protocol)
        choose_tokens(window, then=lambda: session.set_blind(is_blind))

    session.open(Path(folder), prepare=prepare, then=go_on)


def choose_protocol(window: "Window") -> None:
    protocols = ProtocolBox(window.editor.study.protocol)
    advice = "The protocol says what every judge measures on a token. Values that are already marked are kept."
    if Form(window, "Protocol", {"Protocol": protocols}, advice).ask():
        window.session.check_may_edit()
        window.editor.study.set_protocol(protocols.protocol())
        window.session.refresh()


def choose_tokens(window: "Window", *, here: bool = False, then: Callable[[], object] | None = None) -> None:
    study, judge, found = window.editor.study, window.session.judge, list[Entry]()
    recordings = [window.editor.recording] if here else study.recordings

    def work(monitor: "Monitor") -> str:
        from phonbench.api.candidates import candidates

        found.extend(candidates(study, recordings, judge, monitor))
        return "" if found else "No tokens of this protocol were found. K adds one at the cursor."

    def choose() -> None:
        from phonbench_app.panels.token_chooser import TokenChooser

        if found and window.session.study is study and (chooser := TokenChooser(window, found)).ask():
            window.session.check_may_edit()
            study.do(*teamwork.adding(study, chooser.chosen(), window.session.judge))
        if window.session.study is study:
            window.queue.start_afresh(at_top=False, then=then)

    window.run_batch("Finding tokens…", work, then=choose)


def rank_tokens(window: "Window", order: Order) -> None:
    study, options, doubts = window.editor.study, formant_options(window), dict[str, float]()

    def work(monitor: "Monitor") -> str:
        from phonbench.api.doubts import label_doubts, value_doubts

        doubts.update(value_doubts(study, monitor, **options) if order == "doubt" else label_doubts(study, monitor))
        return "The most doubted tokens come first." if doubts else "No token has a label that the model knows."

    def show() -> None:
        if window.session.study is study:
            window.queue.set_doubts(order, doubts)

    window.run_batch("Looking at every token…", work, then=show)


def draw_sample(window: "Window") -> None:
    study, judge, earlier = (
        window.editor.study,
        first_sitting(window.session.person),
        window.editor.study.settings.audit,
    )
    if not (count := sum(1 for _ in all_entries(study))):
        raise InputError("Choose the study's tokens first, with Ctrl+F.")
    size = QSpinBox(
        minimum=1, maximum=count, value=len(earlier.tokens) if earlier else min(100, count), suffix=f" of {count:,}"
    )
    seed = QSpinBox(maximum=999_999, value=earlier.seed if earlier else random.randrange(1, 10_000))
    share, second = QSpinBox(minimum=1, maximum=100, value=33, suffix="%"), QComboBox(editable=True)
    second.addItems(
        [NOBODY, judge + AGAIN, *(name for name in study.judges() if first_sitting(name) not in (judge, ADJUDICATED))]
    )
    for name, given in earlier.shares.items() if earlier else ():
        second.setCurrentText(name)
        share.setValue(round(100 * len(given) / size.value()))
    strata, boxes = QWidget(), {name: QCheckBox(name) for name in STRATA}
    (row := QHBoxLayout(strata)).setContentsMargins(0, 0, 0, 0)
    for name, box in boxes.items():
        box.setChecked(bool(earlier and name in earlier.strata))
        row.addWidget(box)
    rows = {"Tokens": size, "Stratified by": strata, "Seed": seed, "Second judge": second, "Their share": share}
    advice = (
        "Mark this sample blind, and its errors stand for the whole study's. With the same seed and strata, "
        "a larger sample holds the smaller one. Type a name to give a share to a new judge."
    )
    if Form(window, "Audit sample", rows, advice, "Draw").ask():
        other = (
            "" if second.currentText().strip() in ("", NOBODY) else usable_name(second.currentText(), study.judges())
        )
        chosen = [name for name, box in boxes.items() if box.isChecked()]
        window.session.check_may_edit()
        study.set_audit(
            draw_audit(study, size.value(), seed=seed.value(), strata=chosen, judge=other, share=share.value() / 100)
        )
        if other:
            study.set_desk(other, blind=True, status="my share", order="shuffled")
        window.session.set_blind(True)
        window.queue.choose(status="audit sample", order="shuffled", words="")
        window.session.refresh()
        window.session.message.emit(
            f"Drew {size.value()} tokens, to mark blind." + f" Choose the judge {other} for their share." * bool(other)
        )


def lock_landmarks(window: "Window", *, locked: bool) -> None:
    study = window.editor.study
    if not (edits := teamwork.locking(study, window.session.judge, locked=locked)):
        raise InputError("There are no marked landmarks left to lock." if locked else "No landmark is locked.")
    window.session.check_may_edit()
    study.do(*edits)
    count = sum(len(edit.added) for edit in edits)
    window.session.message.emit(
        f"Locked {count} landmarks at the judges' pooled times." if locked else f"Unlocked {count} landmarks."
    )


def adjudicate(window: "Window") -> None:
    window.session.set_judge(ADJUDICATED)
    window.queue.choose(status="disagreements", order="time", words="")
    window.session.refresh()
    window.session.message.emit("These are the tokens on which judges disagree. To stop, choose a judge at the left.")


def merge_copy(window: "Window") -> None:
    if not (folder := QFileDialog.getExistingDirectory(window, "Choose the other copy of this study")):
        return
    study, mergers = window.editor.study, list[teamwork.Merger]()
    window.session.check_may_edit()

    def work(monitor: "Monitor") -> str:
        mergers.append(merger := teamwork.Merger(study, teamwork.open_copy(Path(folder))))
        if merger.strangers:
            monitor.notice(f"Left out, since they are not in this study: {', '.join(merger.strangers[:10])}")
        judges = sorted({edit.judge for edit in merger.edits if edit.judge})
        return (
            f"Brought in the work of {', '.join(judges)}." if judges else "That copy has no marks that this one lacks."
        )

    window.run_batch("Reading the other copy…", work, then=lambda: mergers[0].apply() if mergers else None)


def save_final_table(window: "Window") -> None:
    study, judges, form = window.editor.study, QComboBox(), QComboBox()
    judges.addItems([POOLED, *(judge for judge in study.judges() if judge != ADJUDICATED)])
    judges.setCurrentText(window.session.judge)
    form.addItems(["Wide: a row for each token", "Long: a row for each value"])
    advice = "The manual value where there is one, else the automatic one, with a column that says which."
    if Form(window, "Final table", {"Values of": judges, "Form": form}, advice, "Save…").ask():
        options: dict[str, Any] = formant_options(window) | {
            "judge": judges.currentText(),
            "long": bool(form.currentIndex()),
        }
        export_table(
            window,
            "Save the final table",
            "table",
            "Measuring…",
            lambda path, monitor: phonbench.final_table(study, **options).write(path, monitor),
        )
