"""What the Record workspace does with a speaker's takes: adding files, comparing methods, and handing them on."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QVBoxLayout

from phonbench.analysis.takes.inputs import Verdict
from phonbench.api.batch import Monitor
from phonbench.api.classifying import validate
from phonbench.classify.validation import MethodRow
from phonbench.errors import InputError
from phonbench.study.sittings.adding import add_recording
from phonbench.study.sittings.conductor import Conductor
from phonbench.study.sittings.log import Take
from phonbench.study.sittings.prompts import KINDS, NASALS, Prompt
from phonbench.study.sittings.speaker import SpeakerFolder
from phonbench_app.bridge.booth import Booth
from phonbench_app.bridge.session import Session
from phonbench_app.panels.dialogs import MOST_NOTICES, RECORDINGS
from phonbench_app.panels.forms import Form
from phonbench_app.panels.method_table import MethodTable

if TYPE_CHECKING:
    from phonbench_app.window import Window

SAID = {"Whatever their TextGrids or names say (mah_2.wav, n-07.wav)": None} | {
    f"One {position} {nasal} each": Prompt("", nasal, position) for nasal in NASALS.values() for position in KINDS
}
CHANNELS = ("No channel chosen", "Channel 1 (left)", "Channel 2 (right)", *(f"Channel {n}" for n in range(3, 9)))


def add_recordings(window: "Window", conductor: Conductor) -> None:
    conductor.stop()
    if chosen := QFileDialog.getOpenFileNames(window, "Add recordings as takes", "", RECORDINGS)[0]:
        said, channel = QComboBox(), QComboBox()
        said.addItems(list(SAID))
        channel.addItems(CHANNELS)
        if Form(window, "Add recordings", {"They hold": said, "If stereo, use": channel}, verb="Add").ask():
            paths = [Path(name) for name in chosen]
            _add(window.session, conductor, paths, SAID[said.currentText()], channel.currentIndex() or None)


def _add(session: Session, conductor: Conductor, paths: list[Path], said: Prompt | None, channel: int | None) -> None:
    """One bad file does not stop the rest."""
    added, problems = list[Take](), list[str]()

    def add(path: Path) -> None:
        try:
            added.append(take := add_recording(conductor.speaker, path, said, channel))
            if not take.usable:
                problems.append(f"{path}: set aside ({', '.join(take.faults or ())})")
        except InputError as error:
            problems.append(str(error))

    def report(done: int, _: None) -> None:
        if done < len(paths):
            conductor.verdict = Verdict(f"Adding recording {done + 1} of {len(paths)}…")
            return
        conductor.verdict = Verdict(summary := f"Added {len(paths) - len(problems)} of {len(paths)} recordings.")
        if problems:
            more = [f"… and {len(problems) - MOST_NOTICES} more."] if len(problems) > MOST_NOTICES else []
            session.problem.emit("\n\n".join([summary, *problems[:MOST_NOTICES], *more]))
        if added:
            conductor.show(added[-1])

    conductor.go_to("takes")
    for done, path in enumerate(paths, 1):
        conductor.clerk.do(partial(add, path), partial(report, done))


def compare_methods(window: "Window", conductor: Conductor) -> None:
    conductor.stop()
    speaker, rows = conductor.speaker, list[MethodRow]()

    def work(monitor: Monitor) -> str:
        rows.extend(validate(speaker.folder, monitor=monitor))
        return f"Compared {len(rows)} methods."

    def show() -> None:
        if rows:
            dialog, table = QDialog(window), MethodTable()
            dialog.setWindowTitle(f"Methods for {speaker.log.speaker}")
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            QVBoxLayout(dialog).addWidget(table)
            table.show_rows(rows)
            dialog.resize(760, 520)
            dialog.show()

    window.run_batch("Cross-validating every method…", work, show)


def _list_takes(session: Session, speaker: SpeakerFolder) -> bool:
    """If the speaker is the open study, bring its list up to date. Opening it again would lose its undo history."""
    if not (study := session.study) or study.opened != speaker.folder:
        return False
    if {take.recording for take in speaker.kept_takes} != set(study.recordings):
        study.refresh()
        session.study_opened.emit()
        session.refresh()
    return True


def offer_takes(session: Session, speaker: SpeakerFolder) -> None:
    """To the other workspaces, unless another study is open there."""
    if not (kept := [take.recording for take in speaker.kept_takes]):
        return
    if not session.study:
        session.open(speaker.folder)
    elif (
        _list_takes(session, speaker)
        and session.has_arrived
        and session.editor
        and session.editor.recording not in kept
    ):
        session.open_recording(kept[-1])


def correct_take(window: "Window", booth: Booth, take: Take) -> None:
    """Show a kept take in Transcribe, at its doubted token if it has one."""
    session, speaker = window.session, booth.seated.speaker
    doubt = booth.doubt(take)

    def show() -> None:
        assert session.study
        window.choose_kind(take.prompt.kind)
        token = doubt.token if doubt else next(iter(session.study.tokens(take.recording)), None)
        session.open_token(take.recording, take.landmark_s or 0.0, token.id if token else None)

    if _list_takes(session, speaker):
        show()
    else:
        session.open(speaker.folder, take.recording, then=show)
