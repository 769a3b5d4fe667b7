"""Everything that checks, grades or delivers the course's notebooks."""


class CourseError(Exception):
    """A problem that the user can fix. The command prints its message without a traceback."""
