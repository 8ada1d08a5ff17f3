"""The Log dock."""

from desktop_app.engine.study.log import LogEntry
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted

LONGEST_TIP = 1500


class LogPanel(Hinted):
    def __init__(self, state: State) -> None:
        self.table = Table(state.jobs, "Log")
        super().__init__(self.table, "An open study logs every import, override, model and prediction here.")
        state.study.log.watch(self._show)

    def _show(self, entries: list[LogEntry]) -> None:
        newest = entries[::-1]
        rows = [(e.at[:19].replace("T", " "), e.kind, e.summary, e.who, e.version, e.inputs) for e in newest]
        tips = {(at, 5): e.inputs[:LONGEST_TIP] for at, e in enumerate(newest) if len(e.inputs) > LONGEST_TIP}
        self.table.fill(("When", "Kind", "What", "Who", "Version", "Inputs"), rows, tips, widest=440)
        self.setCurrentWidget(self.content if entries else self.hint)
