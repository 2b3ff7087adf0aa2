"""termios, curses and Tk, as on a machine with no terminal and no display."""

import errno
import os
import time
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

from . import new_class, provide, refuse

_TERMIOS = "tcdrain tcflow tcflush tcgetattr tcgetwinsize tcsendbreak tcsetattr tcsetwinsize"
_CURSES = """
    baudrate beep can_change_color cbreak color_content color_pair curs_set def_prog_mode
    def_shell_mode delay_output doupdate echo endwin erasechar filter flash flushinp get_escdelay
    get_tabsize getmouse getsyx getwin halfdelay has_colors has_extended_color_support has_ic has_il
    has_key init_color init_pair initscr intrflush is_term_resized isendwin keyname killchar
    longname meta mouseinterval mousemask newpad newwin nl nocbreak noecho nonl noqiflush noraw
    pair_content pair_number putp qiflush raw reset_prog_mode reset_shell_mode resetty resize_term
    resizeterm savetty set_escdelay set_tabsize setsyx setupterm start_color termattrs termname
    tigetflag tigetnum tigetstr tparm typeahead unctrl unget_wch ungetch ungetmouse
    update_lines_cols use_default_colors use_env
"""
_CURSES_VERSION = b"2.2"


def fill_termios(module: ModuleType) -> None:
    """Fills termios, whose calls answer as they do for any file that is no terminal."""
    error = new_class(module, "error", Exception)

    def named(name: str) -> Any:
        def fail(file: Any, /, *_args: object) -> NoReturn:
            if not isinstance(file, int) and not hasattr(file, "fileno"):
                raise TypeError("argument must be an int, or have a fileno() method.")
            fd = file if isinstance(file, int) else file.fileno()
            try:
                os.fstat(fd)
            except OSError as failure:
                raise error(*failure.args) from None
            raise error(errno.ENOTTY, os.strerror(errno.ENOTTY))

        fail.__name__ = fail.__qualname__ = name
        return fail

    provide(module, *map(named, _TERMIOS.split()))


class ncurses_version(NamedTuple):
    """The release whose constants the module has."""

    major: int
    minor: int
    patch: int


def napms(milliseconds: int, /) -> int:
    """Sleep for specified time."""
    time.sleep(max(milliseconds, 0) / 1000)
    return 0


def fill_curses(module: ModuleType) -> None:
    """Fills _curses."""
    refuse(module, _CURSES, "terminal", new_class(module, "error", Exception))
    new_class(module, "window")
    provide(module, napms)
    vars(module).update(version=_CURSES_VERSION, ncurses_version=ncurses_version(6, 5, 0))


def fill_panel(module: ModuleType) -> None:
    """Fills _curses_panel."""
    error = new_class(module, "error", Exception)
    refuse(module, "bottom_panel new_panel top_panel update_panels", "terminal", error)
    new_class(module, "panel")
    vars(module).update(version="1.0", __version__="1.0")


def fill_tkinter(module: ModuleType) -> None:
    """Fills _tkinter."""
    error = new_class(module, "TclError", Exception)
    refuse(module, "create getbusywaitinterval setbusywaitinterval", "display", error)
    for name in ("Tcl_Obj", "TkappType", "TkttType"):
        new_class(module, name)
    vars(module).update(TCL_VERSION="8.6", TK_VERSION="8.6")
