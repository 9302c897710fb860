"""The running statistics of the open recording."""

from phonbench.study.marks import subject_of, title_of
from phonbench.study.pairs import Summary
from phonbench_app.bridge.pair_book import PairBook
from phonbench_app.bridge.session import Session
from phonbench_app.panels.tables import Table, amount, unit


class StatisticsTable(Table[Summary]):
    def __init__(self, session: Session, book: PairBook) -> None:
        headers = ("This recording", "n", "Missed", "Bias", "SD", "MAE")
        super().__init__(headers, self._cells, "The errors of the automatic values appear here as you mark.")
        self._session, self._book = session, book
        book.changed.connect(self.refresh)
        session.edited.connect(self.refresh)
        self.setToolTip(
            "Automatic minus manual; Compare has the whole study. Origins are kept apart, because all but blind marks\n"
            "agree with the program partly by construction. Missed marks have no automatic value near them."
        )

    @staticmethod
    def _cells(summary: Summary) -> list[str]:
        kind, errors = summary.kind, summary.errors
        figures = [amount(kind, errors.mean, "+"), amount(kind, errors.sd), amount(kind, errors.mae)]
        return [f"{title_of(kind)} ({unit(kind)})", str(errors.n), str(errors.unpaired), *figures]

    def refresh(self) -> None:
        groups: dict[str, list[Summary]] = {}
        for summary in sorted(self._book.summaries, key=lambda summary: summary.judge != self._session.judge):
            if subject_of(summary.kind) in self._session.subjects_shown():
                heading = summary.judge if summary.origin == "synthetic" else f"{summary.judge}: {summary.origin} marks"
                groups.setdefault(heading, []).append(summary)
        self.show_groups(groups)
