"""A progress bar on standard error, for the parts of the package that run for long."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


class _Console(Console):
    def on_broken_pipe(self) -> None:
        self.quiet = True  # Rich would end the program, and the work would be lost with its bar.


@contextlib.contextmanager
def progress_bar(label: str, show: bool = True) -> Iterator[Callable[..., None]]:
    """Gives `report(share_done, remark="")`. A pipe or a log gets only the bar's last state."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.fields[remark]}", markup=False),
    )
    with Progress(
        *columns, console=_Console(stderr=True), disable=not show, redirect_stdout=False, refresh_per_second=4
    ) as bar:
        task = bar.add_task(label, total=1, remark="")

        def report(share_done: float, remark: str = "") -> None:
            if show:
                bar.update(task, completed=min(share_done, 1), remark=remark)

        yield report
