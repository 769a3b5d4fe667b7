"""Write a file so that an interruption leaves either the old one or the new one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


def utf8_name(name: str) -> str:
    """A file name that has the same bytes under any locale, an ASCII one included."""
    return os.fsdecode(name.encode())


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which becomes `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes, *, precious: bool = False) -> None:
    """An unchanged file is left alone. A precious one reaches the disk before the old one goes."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(data)
        if precious:
            file.flush()
            os.fsync(file.fileno())
