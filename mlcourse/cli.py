"""The `mlcourse` command. Each subcommand imports what it needs, so that all start quickly."""

import gc
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mlcourse import CourseError, quick_imports  # noqa: F401
from mlcourse.grading.limits import CELL_SECONDS
from mlcourse.terminal import complain, progress_bar, say, show_class, show_progress

app = typer.Typer(
    help="Take, check and grade the course.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="Your copy of the course.")]
_WORK = Path("work")


class Bundle(StrEnum):
    handout = "handout"
    gradescope = "gradescope"


@app.command()
def start(
    folder: Folder = _WORK,
    lab: Annotated[bool, typer.Option(help="Open JupyterLab afterwards.")] = True,
) -> None:
    """Copy the course to DIR and open JupyterLab. Never overwrites your changes."""
    from mlcourse.workspace import copies
    from mlcourse.workspace.lab import open_lab

    done = copies.copy_course(folder)
    say(f"The course is in {folder}.", "bold")
    for action, names in done.items():
        say(f"{len(names)} {action}{'.' if action == copies.CURRENT else ':'}")
        for name in names if action != copies.CURRENT else []:
            say(f"  {name}")
    if copies.KEPT_OUTDATED in done:
        say("`mlcourse fresh NOTEBOOK DIR` puts the newer version beside yours.")
    if lab:
        say("Starting JupyterLab. If no browser opens, use the address below. Ctrl-C stops it.")
        raise typer.Exit(open_lab(folder))


@app.command()
def status(folder: Folder = _WORK) -> None:
    """Show your progress, from your saved notebooks, and what to do next."""
    from mlcourse.workspace.progress import next_step, read_progress

    notebooks = read_progress(folder)
    show_progress(notebooks)
    say(f"\nNext: {next_step(notebooks)}", "bold")


@app.command()
def check(notebook: Annotated[Path, typer.Argument(help="Your saved assignment.")]) -> None:
    """Run your assignment from the top in a fresh kernel, before you hand it in."""
    from mlcourse.workspace.rehearsal import rehearse

    rehearsal = rehearse(notebook)
    say(rehearsal.assignment.title, "bold")
    for name, score in rehearsal.scores.items():
        points = f"{score.points:g} of {rehearsal.assignment.points[name]:g}"
        say(
            f"\n{score.title}: {score.state}, {points}",
            "green" if score.state == "correct" else "red",
        )
        say(score.message.replace("**", ""))
    for problem in rehearsal.problems:
        say(f"\n{problem}", "red")
    ready = not rehearsal.problems and all(s.state == "correct" for s in rehearsal.scores.values())
    earned = sum(score.points for score in rehearsal.scores.values())
    total = f"{earned:g} of {sum(rehearsal.assignment.points.values()):g} automatic points"
    say(f"\n{total}. {'Ready to hand in.' if ready else 'Not finished yet.'}", "bold")
    raise typer.Exit(0 if ready else 1)


@app.command()
def fresh(
    notebook: Annotated[str, typer.Argument(help="Its number, such as 03 or a2.")],
    folder: Folder = _WORK,
) -> None:
    """Put a clean copy of one notebook beside your own."""
    from mlcourse.workspace.copies import clean_copy

    say(f"A clean copy is at {clean_copy(notebook, folder)}. Nothing else was changed.")


@app.command()
def doctor(folder: Folder = _WORK) -> None:
    """Find the usual faults in your set-up, and say how to fix them."""
    from mlcourse.workspace.doctor import EXAMINATIONS

    if folder == _WORK and not folder.is_dir():
        folder = Path()
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder.")
    healthy = True
    for title, examine in EXAMINATIONS.items():
        faults = list(examine(folder))
        healthy &= not faults
        say(f"{title}: {'needs fixing' if faults else 'fine'}", "red" if faults else "green")
        for fault in faults:
            say(f"  {fault}")
    raise typer.Exit(0 if healthy else 1)


@app.command()
def grade(
    assignment: Annotated[str, typer.Argument(help="a1, a2, ...")],
    path: Annotated[Path, typer.Argument(help="A notebook, a folder, or a Canvas or Moodle zip.")],
    out: Annotated[Path, typer.Option(help="The results folder. Use the same one each time.")],
    solutions: Annotated[Path | None, typer.Option(help="Take marking guides from here.")] = None,
    gradebook: Annotated[
        Path | None, typer.Option(help="Your Canvas or Moodle CSV, to fill in.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The gradebook's column for this assignment.")
    ] = None,
    cell_seconds: Annotated[
        float, typer.Option(min=1, help="How long a cell may run.")
    ] = CELL_SECONDS,
    sandbox: Annotated[
        bool, typer.Option(help="Confine students' code. Without, it has all your rights.")
    ] = True,
) -> None:
    """Grade a class. Run it again to merge your marks and grade what changed."""
    from mlcourse.assignment_notebook import find_assignment
    from mlcourse.grading.batch import Options, grade_class

    options = Options(sandbox, cell_seconds, solutions, gradebook, column)
    try:
        finished = grade_class(find_assignment(assignment), path, out, options, progress_bar)
    except KeyboardInterrupt:
        complain("Stopped. What was graded is kept: run the same command to go on.")
        raise typer.Exit(130) from None
    show_class(finished, out)


@app.command()
def export(
    bundle: Annotated[Bundle, typer.Argument(metavar="FORMAT", help="handout or gradescope.")],
    out: Annotated[Path, typer.Option(help="The zip to write.")],
    assignment: Annotated[
        str, typer.Option(help="For Gradescope: accept only this assignment.")
    ] = "",
) -> None:
    """Make a zip for students, or an autograder for Gradescope. Neither holds solutions."""
    from mlcourse.assignment_notebook import find_assignment
    from mlcourse.exports.bundles import write_autograder, write_handout

    out = out / f"mlcourse-{bundle}.zip" if out.is_dir() else out
    if bundle is Bundle.handout:
        write_handout(out)
    else:
        write_autograder(out, assignment and find_assignment(assignment).name)
    say(f"Wrote {out}.")


def main() -> None:
    try:
        app()
    except CourseError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        place = error.filename2 or error.filename
        advice = " If another program has it open, close it there." * isinstance(
            error, PermissionError
        )
        complain(f"{place}: {error.strerror}.{advice}" if place else str(error))
        sys.exit(1)
    finally:
        gc.freeze()  # Or Python spends half a second on the libraries' objects before it exits.
