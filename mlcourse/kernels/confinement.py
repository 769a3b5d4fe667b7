"""Confine a process with Linux's own mechanisms: Landlock, seccomp and resource limits.

None of them needs privileges or user namespaces, so they work alike for root and ordinary users.
They bind only the calling thread and its later threads, so `confine` runs straight after a fork.
"""

import errno
import os
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

from helpers.datasets import DATA_DIR
from mlcourse.paths import PACKAGE

MEMORY_BYTES = 3 * 2**30
FILE_BYTES = 100 * 2**20
OPEN_FILES = 256

_SYSTEM_FILES = """/lib /lib64 /usr/lib /usr/lib64 /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom /proc/self /proc/cpuinfo
    /proc/meminfo /proc/stat /sys/devices/system/cpu"""
# Whatever is not listed fails: starting a program, connect, chown, links, mounts, tracing, ...
_HARMLESS_CALLS = """
    read readv pread64 preadv write writev pwrite64 close close_range lseek dup dup2 dup3
    pipe pipe2 fsync fdatasync ftruncate fadvise64 stat fstat lstat newfstatat statx statfs fstatfs
    access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    mmap munmap mremap mprotect madvise msync brk membarrier get_mempolicy
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd2
    bind listen accept accept4 getsockname getpeername getsockopt setsockopt shutdown
    sendto sendmsg recvfrom recvmsg
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall alarm setitimer getitimer pause
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_min sched_get_priority_max getcpu exit exit_group
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit
    getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getgroups
    getrandom uname sysinfo wait4
"""
_CLONE_THREAD, _PR_SET_NAME, _SOCKET_TYPE_BITS = 0x10000, 15, 0xF


def unavailable() -> str:
    """Why this machine cannot confine a kernel, or "" if it can."""
    if sys.platform != "linux":
        return "this is not Linux"
    try:
        import py_landlock

        py_landlock.get_abi_version()
    except Exception as error:
        return f"Landlock, part of Linux since 5.13, is missing or switched off ({error})"
    try:
        import pyseccomp  # noqa: F401
    except (OSError, RuntimeError):
        return "the system library libseccomp is not installed"
    return ""


def readable_paths() -> list[Path]:
    """Python, its libraries and the course's packages: never the checkout around them."""
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    python += [*site.getsitepackages(), site.getusersitepackages(), f"{sys.base_prefix}/lib"]
    course = [PACKAGE, PACKAGE.parent / "helpers", DATA_DIR]
    paths = [*map(Path, _SYSTEM_FILES.split() + python), *course]
    return [path.resolve() for path in paths if os.access(path, os.R_OK)]


def confine(scratch: Path) -> None:
    _limit_resources()
    _limit_files(scratch)
    _system_call_filter().load()


def _limit_resources() -> None:
    import resource

    import psutil

    for kind, most in {
        resource.RLIMIT_AS: psutil.Process().memory_info().vms + MEMORY_BYTES,
        resource.RLIMIT_FSIZE: FILE_BYTES,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }.items():
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard),) * 2)


def _limit_files(scratch: Path) -> None:
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)  # Older kernels lack some rights; seccomp covers those.
    for path in readable_paths():
        listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
        rules.add_path_rule(path, access=AccessFs.READ_FILE | listing)
    writing = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
    rules.add_path_rule(os.devnull, access=writing)
    rules.allow_read_write(scratch)
    rules.add_path_rule(scratch, access=AccessFs.MAKE_SOCK | AccessFs.REFER)
    rules.apply()


def _system_call_filter() -> Any:
    import fcntl
    import socket
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, LE, MASKED_EQ, NE, Arg, SyscallFilter

    calls = SyscallFilter(ERRNO(errno.EPERM))

    def allow(name: str, *conditions: Arg) -> None:
        calls.add_rule(ALLOW, name, *conditions)

    for name in _HARMLESS_CALLS.split():
        allow(name)
    # These could touch others' files or processes, but copying a file and ZeroMQ insist on them.
    # They report success and do nothing.
    for name in ("chmod", "fchmod", "fchmodat", "utimensat", "sched_setscheduler"):
        calls.add_rule(ERRNO(0), name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file be emptied by opening it read-only with O_TRUNC.
        allow(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    # Threads but no processes, so nothing outlives the kernel. glibc falls back from clone3.
    allow("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    calls.add_rule(ERRNO(errno.ENOSYS), "clone3")
    # The kernel listens on local stream sockets, and the grader connects to them.
    for name in ("socket", "socketpair"):
        stream = Arg(1, MASKED_EQ, _SOCKET_TYPE_BITS, socket.SOCK_STREAM)
        allow(name, Arg(0, EQ, socket.AF_UNIX), stream)
    # ZeroMQ aborts on the usual refusal when it lists the network interfaces.
    calls.add_rule(ERRNO(errno.EOPNOTSUPP), "socket", Arg(0, NE, socket.AF_UNIX))
    for name in ("kill", "tgkill"):
        allow(name, Arg(0, EQ, os.getpid()))
    allow("fcntl", Arg(1, LE, fcntl.F_SETLKW))  # Not F_SETOWN, which aims signals elsewhere.
    allow("fcntl", Arg(1, EQ, fcntl.F_DUPFD_CLOEXEC))
    for request in (termios.FIONBIO, termios.FIONREAD, termios.FIOCLEX, termios.TCGETS):
        allow("ioctl", Arg(1, EQ, request))
    allow("prctl", Arg(0, EQ, _PR_SET_NAME))
    allow("prlimit64", Arg(2, EQ, 0))  # Reading a limit, not raising one.
    return calls
