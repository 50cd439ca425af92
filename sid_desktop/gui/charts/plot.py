from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize, Qt

from sid_desktop.gui import theme
from sid_desktop.gui.widgets.text import elided


class Plot(pg.PlotWidget):
    """A still, bare plot in the theme's colours, to sit on a card."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(background=theme.current().card, enableMenu=False, **options)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        self.hideButtons()
        self.plotItem.layout.setContentsMargins(0, 0, 0, 0)
        self._colour_axes()

    def sizeHint(self) -> QSize:
        """Layouts give a plot its room. It asks only for the least that it needs."""
        return QSize(160, self.minimumHeight())

    minimumSizeHint = sizeHint

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.__dict__.get("plotItem"):
            self._colour_axes()
            self.recolour()

    def recolour(self) -> None:
        """Called when the theme has changed."""

    def label_axis(self, side: str, width: int, labels: list[tuple[float, str]]) -> None:
        """Write plain text beside the rows of the plot."""
        axis = self.getAxis(side)
        if axis.fixedWidth != width:
            axis.setWidth(width)
        axis.setTicks([[(at, elided(text, self.fontMetrics(), width - 12)) for at, text in labels]])

    def _colour_axes(self) -> None:
        colours = theme.current()
        self.setBackground(colours.card)
        for side in ("left", "right", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.text if side == "left" else colours.muted)
