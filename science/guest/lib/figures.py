"""matplotlib's backend in the sandbox: Agg, with a show() that saves each figure as a PNG."""

import itertools
import os
from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg


def _open_figures() -> list[Any]:
    return sorted(Gcf.get_all_fig_managers(), key=lambda manager: manager.num)


class FigureManager(FigureManagerBase):  # type: ignore[misc]
    def show(self) -> None:
        paths = (f"/scratch/figure-{number}.png" for number in itertools.count(1))
        self.canvas.figure.savefig(next(path for path in paths if not os.path.lexists(path)))

    @classmethod
    def pyplot_show(cls, *, block: Any = None) -> None:
        """Closes the figures too, as a user would close their windows."""
        for manager in _open_figures():
            manager.show()
        Gcf.destroy_all()


class AggManager(FigureManager):
    """Leaves the figures open, since with Agg a script can save them after show()."""

    shown = False

    @classmethod
    def pyplot_show(cls, *, block: Any = None) -> None:
        for manager in _open_figures():
            if not getattr(manager, "shown", True):
                manager.show()
                manager.shown = True


class FigureCanvas(FigureCanvasAgg):  # type: ignore[misc]
    manager_class = FigureManager
