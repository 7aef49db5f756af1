"""The calls to Windows that `files.py` needs and Python lacks.

Windows cannot open a name relative to a folder, nor refuse links while it opens one. So each name
is looked at first, and the open file is then asked where it really is.
"""

import ctypes
import errno
import msvcrt
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import wintypes
from pathlib import Path

from .windows_names import is_link_tag, literal

assert sys.platform == "win32"

_READ_DATA, _READ_ATTRIBUTES = 0x80000000, 0x80
_SHARE_ALL, _OPEN_EXISTING = 7, 3
_FOLDERS_TOO = 0x02000000
# Unlike a drive's letter, every volume has one.
_DEVICE_NAME = 2
_LONGEST_PATH = 32_768
_BASIC_INFO = 0
_TICKS_BEFORE_1970, _TICK_NS = 116_444_736_000_000_000, 100

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_HANDLE, _DWORD, _POINTER = wintypes.HANDLE, wintypes.DWORD, wintypes.LPVOID
_kernel.CreateFileW.restype = _HANDLE
_kernel.CreateFileW.argtypes = (wintypes.LPCWSTR, _DWORD, _DWORD, _POINTER, _DWORD, _DWORD, _HANDLE)
_kernel.GetFinalPathNameByHandleW.argtypes = (_HANDLE, wintypes.LPWSTR, _DWORD, _DWORD)
_kernel.GetFileInformationByHandleEx.argtypes = (_HANDLE, ctypes.c_int, _POINTER, _DWORD)


def open_inside(folder: str, names: Sequence[str], access: int = _READ_DATA) -> int:
    """A descriptor of what the names lead to from `folder`. Raises OSError if one is a link."""
    path = folder = _whole(folder)
    for name in names:
        path = os.path.join(path, name)  # noqa: PTH118 - a `Path` would tidy the name
        # Merely opening a link to another machine would send it the user's credentials.
        if is_link_tag(os.lstat(path).st_reparse_tag):
            raise _link_error(path)
    with _looking_at(folder) as start:
        expected = "\\".join([_real_name(start).rstrip("\\"), *names])
    descriptor = _open(path, access)
    try:
        if os.path.normcase(_real_name(descriptor)) != os.path.normcase(expected):
            raise _link_error(path)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def is_link(path: str) -> bool:
    """Whether the last name of a path is a symbolic link, a junction or an alias."""
    folder, name = os.path.split(_whole(path))
    try:
        os.close(open_inside(folder, [name], _READ_ATTRIBUTES))
    except OSError as error:
        return error.errno == errno.ELOOP
    return False


def change_time_ns(path: str) -> int:
    """What other systems call ctime. Python gives the time of creation under that name."""
    times = (ctypes.c_int64 * 5)()
    with _looking_at(literal(path)) as descriptor:
        handle = msvcrt.get_osfhandle(descriptor)
        if not _kernel.GetFileInformationByHandleEx(
            handle, _BASIC_INFO, times, ctypes.sizeof(times)
        ):
            raise ctypes.WinError(ctypes.get_last_error())
    _created, _read, _written, changed, _attributes = times
    return max(0, changed - _TICKS_BEFORE_1970) * _TICK_NS


def _whole(path: str) -> str:
    # `abspath` would turn a name such as `aux` into a device.
    return literal(os.path.normpath(Path(path).absolute()))


def _open(path: str, access: int) -> int:
    # Sharing everything lets an editor save, rename or delete the file meanwhile.
    handle = _kernel.CreateFileW(path, access, _SHARE_ALL, None, _OPEN_EXISTING, _FOLDERS_TOO, None)
    if handle == _HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)


@contextmanager
def _looking_at(path: str) -> Iterator[int]:
    descriptor = _open(path, _READ_ATTRIBUTES)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _real_name(descriptor: int) -> str:
    name = ctypes.create_unicode_buffer(_LONGEST_PATH)
    handle = msvcrt.get_osfhandle(descriptor)
    if not _kernel.GetFinalPathNameByHandleW(handle, name, len(name), _DEVICE_NAME):
        raise ctypes.WinError(ctypes.get_last_error())
    return name.value


def _link_error(path: str) -> OSError:
    return OSError(errno.ELOOP, "a link, which is not followed", path)
