"""List the files in a download. Archives are read in memory and never unpacked to disk."""

import io
import os
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from mlcourse import CourseError
from mlcourse.notebook_file import MOST_BYTES, UnreadableNotebook

MOST_FILES = 20_000
MOST_ARCHIVE_BYTES = 8 * 2**30
MOST_FILES_IN_A_STUDENT_ZIP = 2000
MOST_NESTED_ZIPS = 2
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "__pycache__"}


@dataclass(frozen=True)
class Upload:
    path: PurePosixPath  # Within the download.
    modified: float
    size: int
    _read: Callable[[], bytes]

    def read(self) -> bytes:
        if self.size > MOST_BYTES:
            raise UnreadableNotebook(f"larger than the limit of {MOST_BYTES // 2**20} MB")
        try:
            return self._read()
        except UnreadableNotebook:
            raise
        except Exception as error:  # Each compression method has errors of its own.
            raise UnreadableNotebook(f"cannot be read: {error}"[:150]) from None


def _is_clutter(name: str) -> bool:
    return (
        name.lower() in _CLUTTER
        or name.startswith("._")
        or name in (".DS_Store", ".ipynb_checkpoints", ".git", ".gitignore", ".gitkeep", ".venv")
    )


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python expands the other methods without a bound.
        raise UnreadableNotebook(
            "zipped with an unusual method: zip it again with default settings"
        )
    with archive.open(member) as file:
        return file.read(MOST_BYTES + 1)


def _members(archive: zipfile.ZipFile, prefix: PurePosixPath) -> Iterator[Upload]:
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        if parts and not name.endswith("/") and not any(map(_is_clutter, parts)):
            modified = time.mktime((*member.date_time, 0, 0, -1))
            read = partial(_read_member, archive, member)
            yield Upload(prefix.joinpath(*parts), modified, member.file_size, read)


def _read_plain_file(path: Path) -> bytes:
    # A link could point at the solutions, or at another student's work.
    if path.is_symlink() or not path.is_file():
        raise UnreadableNotebook("a link or special file, which is not followed")
    return path.read_bytes()


def _plain(path: Path, root: Path) -> Upload:
    facts = path.lstat()
    name = os.fsencode(path.relative_to(root).as_posix()).decode(errors="replace")
    return Upload(
        PurePosixPath(name), facts.st_mtime, facts.st_size, partial(_read_plain_file, path)
    )


def _walk(root: Path, results: Path | None) -> Iterator[Upload]:
    def refuse(error: OSError) -> None:
        raise CourseError(f"Cannot look into {error.filename}: {error.strerror}.")

    for parent, folders, names in os.walk(root, onerror=refuse):
        here = Path(parent)
        folders[:] = [n for n in folders if not _is_clutter(n) and here / n != results]
        links = [name for name in folders if (here / name).is_symlink()]
        yield from (_plain(here / name, root) for name in names + links if not _is_clutter(name))


def list_uploads(source: Path, results: Path | None = None) -> list[Upload]:
    """The files of a folder or a zip, or one file alone. `results` is a folder to leave out."""
    if not source.exists():
        raise CourseError(f"{source} does not exist.")
    source = source.resolve()
    if source.is_dir():
        found = _walk(source, results and results.resolve())
    elif source.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(source)
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise CourseError(f"{source.name} is damaged ({error}). Download it again.") from None
        if sum(member.file_size for member in archive.infolist()) > MOST_ARCHIVE_BYTES:
            limit = MOST_ARCHIVE_BYTES // 2**30
            raise CourseError(f"{source.name} unpacks to more than the limit of {limit} GB.")
        found = _members(archive, PurePosixPath())
    else:
        found = iter([_plain(source, source.parent)])
    uploads = [upload for _, upload in zip(range(MOST_FILES + 1), found, strict=False)]
    if len(uploads) > MOST_FILES:
        raise CourseError(f"{source.name} holds more than the limit of {MOST_FILES:,} files.")
    if not uploads:
        raise CourseError(f"{source} holds no files.")
    return sorted(uploads, key=lambda upload: upload.path)


def opened(upload: Upload, depth: int = 0) -> list[Upload]:
    """The files inside a student's own zip, or else the file itself."""
    if upload.path.suffix.lower() != ".zip":
        return [upload]
    if depth == MOST_NESTED_ZIPS:
        raise UnreadableNotebook(f"zips nested deeper than the limit of {MOST_NESTED_ZIPS}")
    try:
        archive = zipfile.ZipFile(io.BytesIO(upload.read()))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise UnreadableNotebook("damaged zip") from None
    found: list[Upload] = []
    size = 0
    for member in _members(archive, upload.path):
        inner = opened(member, depth + 1)
        found += inner
        size += sum(each.size for each in inner) + member.size * (inner != [member])
        if len(found) > MOST_FILES_IN_A_STUDENT_ZIP or size > 4 * MOST_BYTES:
            raise UnreadableNotebook(
                f"a zip past the limit of {MOST_FILES_IN_A_STUDENT_ZIP:,} files "
                f"or {4 * MOST_BYTES // 2**20} MB"
            )
    return found
