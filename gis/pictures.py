"""An SVG as a file of any chart format. Qt draws it, and so shapes Arabic."""

from __future__ import annotations

from pathlib import Path

from qgis.PyQt.QtCore import QBuffer, QByteArray, QIODevice, QMarginsF, QSizeF
from qgis.PyQt.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from qgis.PyQt.QtSvg import QSvgRenderer

PIXELS_A_UNIT = 2
PAGE_WIDTH_MM = 210


def save_svg(svg: str, path: Path) -> None:
    """Drawn in memory, since Qt overlooks a full disk."""
    if path.suffix.lower() == ".svg":
        path.write_text(svg, encoding="utf-8")
        return
    renderer, buffer = QSvgRenderer(QByteArray(svg.encode())), QBuffer()
    size = renderer.defaultSize()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".png":
        image = QImage(size * PIXELS_A_UNIT, QImage.Format.Format_RGB32)
        _paint(renderer, image)
        image.save(buffer, "PNG")
    else:
        page, document = QSizeF(size) * (PAGE_WIDTH_MM / size.width()), QPdfWriter(buffer)
        document.setPageSize(QPageSize(page, QPageSize.Unit.Millimeter))
        document.setPageMargins(QMarginsF())
        _paint(renderer, document)
    path.write_bytes(bytes(buffer.data()))


def _paint(renderer: QSvgRenderer, device: QPaintDevice) -> None:
    painter = QPainter(device)
    renderer.render(painter)
    painter.end()
