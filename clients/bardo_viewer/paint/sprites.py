"""Drawings that are made once, on a canvas of their own, and shown in many frames."""

from bardo_viewer.paint.canvas import Canvas, Rect


def paste(canvas: Canvas, area: Rect, drawing: Canvas, top: int = 0, paper: bool = False) -> None:
    """Paste as much as fits of the drawing's rows from `top` on."""
    width = min(area.width, drawing.width, canvas.width - area.x)
    height = min(area.height, drawing.height - top, canvas.height - area.y)
    target = area._replace(width=width, height=height)
    source = Rect(0, top, width, height)
    for planes in [slice(None)] if paper else [slice(2), slice(3, 4)]:
        canvas.planes[planes, *target.cells] = drawing.planes[planes, *source.cells]
    canvas.clusters |= drawing.clusters
    canvas.wide_codes |= drawing.wide_codes
