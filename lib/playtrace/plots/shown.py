"""A figure that is made without pyplot, and still shows as the result of a notebook's cell."""

import io

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure


class ShownFigure(Figure):
    """IPython learns to show a plain `Figure` only once pyplot has drawn something."""

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        FigureCanvasAgg(self).print_png(png, pil_kwargs={"compress_level": 1})
        return png.getvalue()
