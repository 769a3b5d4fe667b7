"""Extend nbval, within its one run, to figures, quoted numbers and notebook hygiene."""

from collections.abc import Generator, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

from mlcourse.authoring import hygiene
from mlcourse.authoring.figure_record import RECORD, differences
from mlcourse.authoring.refresh import SANITISERS, START_RECORDING
from mlcourse.kernels.provisioner import use_warm_kernels

_MOST_SHOWN = 12


class CourseCell(IPyNbCell):
    def compare_outputs(self, test: list[Any], ref: list[Any], skip_compare: Any = None) -> bool:
        if not super().compare_outputs(test, ref, skip_compare):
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
        super().setup()
        self.kernel.kc.execute(START_RECORDING.format(False), silent=True)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
    collectors = yield
    return [
        CourseNotebook.from_parent(parent, path=file_path) if type(found) is IPyNbFile else found
        for found in collectors
    ]


def pytest_configure(config: pytest.Config) -> None:
    if config.option.nbval or config.option.nbval_lax:
        config.option.nbval_current_env = not config.option.nbval_kernel_name
        # With xdist, only the workers run notebooks.
        if hasattr(config, "workerinput") or not getattr(config.option, "numprocesses", None):
            use_warm_kernels()
