"""Extend nbval, within its one run, to figures, quoted numbers and notebook hygiene."""

from collections.abc import Generator, Iterator
from itertools import zip_longest
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import pytest
import zmq
from jupyter_client.manager import KernelManager
from nbformat import from_dict
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, NbvalKernelspecManager, RunningKernel
from nbval.plugin import IPyNbCell, IPyNbFile

from mlcourse.authoring import hygiene
from mlcourse.authoring.figure_record import RECORD, differences
from mlcourse.authoring.refresh import SANITISERS, START_RECORDING
from mlcourse.kernels.provisioner import use_warm_kernels

_MOST_SHOWN = 12
_STARTUP_SECONDS = 120


class PromptKernel(RunningKernel):
    """This Python's kernel, started without jupyter_client's fixed waits and heartbeat."""

    def __init__(self, folder: Path) -> None:
        specs = NbvalKernelspecManager()
        self.km = KernelManager(kernel_name=CURRENT_ENV_KERNEL_NAME, kernel_spec_manager=specs)
        self.km.start_kernel(cwd=str(folder), stderr=DEVNULL)
        self.km.context.setsockopt(zmq.RECONNECT_IVL, 10)
        self.kc = self.km.client(context=self.km.context)
        self.kc.start_channels(stdin=False, hb=False, control=False)
        self.await_reply(self.kc.kernel_info(), timeout=_STARTUP_SECONDS)
        self._ensure_iopub_up()

    def get_message(self, stream: str, timeout: float | None = None) -> dict[str, Any]:
        """nbval's own pretty-prints every message for a log that is switched off."""
        return getattr(self.kc, f"get_{stream}_msg")(timeout=timeout)


def _without_sizes(outputs: list[Any]) -> list[Any]:
    """A figure's text gives its size in pixels, which may follow the font. Its record says more."""
    return [
        from_dict({**output, "data": {"text/plain": "<Figure>"}})
        if RECORD in output.get("metadata", {})
        else output
        for output in outputs
    ]


class CourseCell(IPyNbCell):
    def compare_outputs(self, test: list[Any], ref: list[Any], skip_compare: Any = None) -> bool:
        if not super().compare_outputs(_without_sizes(test), _without_sizes(ref), skip_compare):
            return False
        stored, fresh = (
            [
                output["metadata"][RECORD]
                for output in outputs
                if RECORD in output.get("metadata", {})
            ]
            for outputs in (ref, test)
        )
        found = []
        for number, (old, new) in enumerate(zip_longest(stored, fresh), 1):
            changes = differences(old, new) if old and new else ["has no record to compare"]
            found += [f"Figure {number}: {change}" for change in changes]
        self.comparison_traceback = found[:_MOST_SHOWN]
        if len(found) > _MOST_SHOWN:
            self.comparison_traceback.append(f"... and {len(found) - _MOST_SHOWN} more")
        return not found


class Hygiene(pytest.Item):
    parent: Any

    def runtest(self) -> None:
        if found := hygiene.problems(self.parent.nb, self.path):
            pytest.fail("\n".join(found), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name}::{self.name}"


class CourseNotebook(IPyNbFile):
    def collect(self) -> Iterator[pytest.Item]:
        for cell in super().collect():
            yield CourseCell.from_parent(
                self, name=cell.name, cell_num=cell.cell_num, cell=cell.cell, options=cell.options
            )
        yield Hygiene.from_parent(self, name="Prose and hygiene")

    def get_sanitize_files(self) -> list[Path]:
        return [SANITISERS]

    def setup(self) -> None:
        self.kernel = PromptKernel(self.path.parent)
        self.setup_sanitize_files()
        self.kernel.kc.execute(START_RECORDING.format(False), silent=True)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
    collectors = yield
    return [
        CourseNotebook.from_parent(parent, path=file_path) if type(found) is IPyNbFile else found
        for found in collectors
    ]


def pytest_configure(config: pytest.Config) -> None:
    # With xdist, only the workers run notebooks.
    works = hasattr(config, "workerinput") or not getattr(config.option, "numprocesses", None)
    if works and (config.option.nbval or config.option.nbval_lax):
        use_warm_kernels()


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """The Keras lessons take far the longest. Started first, they leave no core idle at the end."""
    slow = {
        notebook
        for notebook in {item.parent for item in items if isinstance(item, Hygiene)}
        if any("use_keras()" in cell.source for cell in notebook.nb.cells)
    }
    items.sort(key=lambda item: item.parent not in slow)
