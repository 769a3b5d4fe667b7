"""List what a matplotlib figure plots, leaving out all that depends on fonts or rendering."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PathCollection, QuadMesh
from matplotlib.colors import to_rgba_array
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure, FigureBase
from matplotlib.image import AxesImage
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch, Rectangle
from matplotlib.quiver import Quiver
from matplotlib.text import Annotation, Text
from numpy.typing import NDArray


class Numbers(NamedTuple):
    """Plotted values, and the range against which a difference in them is seen."""

    values: NDArray
    span: float


Facts = dict[str, str | Numbers]
_Raw = dict[str, Any]  # Text, or arrays; those under "x", "y" and "z" are coordinates.


def read_figure(figure: Figure) -> Facts:
    size = figure.get_size_inches()
    # seaborn widens a figure to fit its legend's text, so the size may differ by about a tenth.
    facts: Facts = {"size in inches": Numbers(size, 200 * size.max())}
    for number, part in enumerate(_parts(figure)):
        texts = " | ".join(text.get_text() for text in part.texts)
        legends = " | ".join(map(_legend, part.legends))
        facts[f"figure {number} headings" if number else "headings"] = f"{texts} {legends}".strip()
    for number, ax in enumerate(_panels(figure.axes), 1):
        facts |= {f"panel {number}, {key}": fact for key, fact in _read_panel(ax).items()}
    return facts


def _parts(figure: FigureBase) -> Iterator[FigureBase]:
    yield figure
    for subfigure in figure.subfigs:
        yield from _parts(subfigure)


def _panels(axes: list[Any]) -> Iterator[Axes]:
    for ax in axes:
        if ax.get_visible():
            yield ax
            yield from _panels(ax.child_axes)


def _read_panel(ax: Any) -> Facts:
    facts: Facts = {"title": "".join(ax.get_title(side) for side in ("left", "center", "right"))}
    facts["legend"] = _legend(ax.get_legend()) if ax.get_legend() else ""
    facts["frame"] = f"axes {'on' if ax.axison else 'off'}, aspect {ax.get_aspect()}"
    if place := ax.get_subplotspec():
        facts["place"] = str(tuple(map(int, place.get_geometry())))
    if ax.name == "3d":
        facts["view"] = f"elevation {ax.elev:g}, azimuth {ax.azim:g}"
    spans, logarithmic = {}, set()
    for name in "xyz" if ax.name == "3d" else "xy":
        axis, limits = getattr(ax, f"{name}axis"), np.array(getattr(ax, f"get_{name}lim")())
        if axis.get_scale() == "log":
            logarithmic.add(name)
            limits = np.log10(limits)
        spans[name] = float(np.ptp(limits))
        facts[f"{name} label"] = axis.get_label_text()
        facts[f"{name} scale"] = axis.get_scale()
        facts[f"{name} limits"] = Numbers(limits, spans[name])
        facts[f"{name} ticks"] = _chosen_ticks(axis)

    for label, raw in _merged(ax):
        for key, value in raw.items():
            if isinstance(value, str):
                facts[f"{label}: {key}"] = value
                continue
            values = np.concatenate(value)
            if key in logarithmic:
                with np.errstate(all="ignore"):
                    key, span, values = f"log10 {key}", spans[key], np.log10(values)
            else:
                finite = values[np.isfinite(values)]
                own = max(np.ptp(finite), 1e-3 * np.abs(finite).max()) if finite.size else 0
                span = spans.get(key, own or 1.0)
            facts[f"{label}: {key}"] = Numbers(values, float(span))
    return facts


def _chosen_ticks(axis: Any) -> str:
    """Tick labels that the author chose. Automatic ones follow from the limits and the font."""
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    named = isinstance(formatter, ticker.FuncFormatter | ticker.FixedFormatter)
    if (named and isinstance(locator, ticker.FixedLocator)) or axis.units is not None:
        return " | ".join(map(str, formatter.format_ticks(locator())))
    return f"{type(formatter).__name__} {getattr(formatter, 'fmt', '')}"


def _merged(ax: Any) -> Iterator[tuple[str, _Raw]]:
    """The panel's artists, with neighbours of one look (the bars of a histogram) joined."""
    groups: list[tuple[str, _Raw]] = []
    previous = None
    for artist in ax._children:
        if not artist.get_visible():
            continue
        kind, raw = _read_artist(artist)
        look = {key: value for key, value in raw.items() if isinstance(value, str)}
        if previous != (previous := (kind, look, list(raw))):
            groups.append((kind, {key: look.get(key, []) for key in raw}))
        for key in raw.keys() - look.keys():
            groups[-1][1][key].append(np.ma.filled(np.ma.asarray(raw[key], float), np.nan).ravel())
    seen: Counter[str] = Counter()
    for kind, raw in groups:
        seen[kind] += 1
        yield f"{kind} {seen[kind]}", raw


def _colours(colours: Any, alpha: Any = None) -> str:
    rgba = np.round(to_rgba_array(colours, alpha) * 255).astype(np.uint8)
    return rgba.tobytes().hex(" ", 4)


def _coordinates(points: Any, dimensions: int = 2) -> _Raw:
    table: Any = np.ma.asarray(points, dtype=float).reshape(-1, dimensions)
    return dict(zip("xyz", table.T, strict=False))


def _joined(arrays: Any, dimensions: int = 2) -> _Raw:
    parts = [np.reshape(array, (-1, dimensions)) for array in arrays]
    return _coordinates(np.concatenate([np.empty((0, dimensions)), *parts]), dimensions)


def _read_artist(artist: Artist) -> tuple[str, _Raw]:
    if isinstance(artist, Line2D):
        return "line", _read_line(artist)
    if isinstance(artist, Collection):
        return _read_collection(artist)
    if isinstance(artist, AxesImage):
        corners = np.reshape(artist.get_extent(), (2, 2)).T
        layout = f"{np.shape(artist.get_array())} {artist.origin}"  # type: ignore[arg-type]
        return "image", {"layout": layout, **_coordinates(corners), **_colour_scale(artist)}
    if isinstance(artist, Patch):
        return "bars" if isinstance(artist, Rectangle) else "shape", _read_patch(artist)
    if isinstance(artist, Text):
        places = [artist.get_position(), *([artist.xy] if isinstance(artist, Annotation) else [])]
        numeric = [(artist.convert_xunits(x), artist.convert_yunits(y)) for x, y in places]
        look = {"text": artist.get_text(), "colour": _colours(artist.get_color())}
        return "text", look | _coordinates(np.array(numeric, dtype=float))
    raise TypeError(f"The figure comparison cannot read a {type(artist).__name__} yet.")


def _read_line(line: Any) -> _Raw:
    if hasattr(line, "get_data_3d"):
        place = _coordinates(np.column_stack(line.get_data_3d()), 3)
    elif hasattr(line, "get_slope"):  # An infinite line, from `axline`.
        place = {**_joined([line.get_xy1(), line.get_xy2() or ()]), "slope": line.get_slope() or 0}
    else:
        place = _coordinates(line.get_xydata())
    colours = [line.get_color(), line.get_markerfacecolor(), line.get_markeredgecolor()]
    style = (
        f"{line.get_linestyle()} {line.get_drawstyle()} width {line.get_linewidth():g}, "
        f"marker {line.get_marker()} size {line.get_markersize():g}"
    )
    return {"colour": _colours(colours, line.get_alpha()), "style": style, **place}


def _read_patch(patch: Any) -> _Raw:
    if isinstance(patch, FancyArrowPatch):
        points = patch._posA_posB  # type: ignore[attr-defined]
    else:
        points = patch.get_patch_transform().transform(patch.get_path().vertices)
    colours = _colours([patch.get_facecolor(), patch.get_edgecolor()])
    return {"colour": colours, "hatch": patch.get_hatch() or "", **_coordinates(points)}


def _colour_scale(artist: Any) -> _Raw:
    artist.autoscale_None()
    return {
        "colour map": _colours(artist.get_cmap()(np.linspace(0, 1, 11))),
        "colour scale": f"{type(artist.norm).__name__}, alpha {artist.get_alpha()}",
        "colour limits": [limit or 0 for limit in artist.get_clim()],
        "values": artist.get_array(),
    }


def _read_collection(artist: Any) -> tuple[str, _Raw]:
    # The base class's getters: the 3-D ones sort by depth, which needs a drawn figure.
    faces, edges = Collection.get_facecolor(artist), Collection.get_edgecolor(artist)
    raw: _Raw = {"edge colour": _colours(edges), "line widths": artist.get_linewidth()}
    raw["dashes"] = " ".join(
        "dashed" if dashes else "solid" for _, dashes in artist.get_linestyle()
    )
    raw |= {"colour": _colours(faces)} if artist.get_array() is None else _colour_scale(artist)

    if hasattr(artist, "_offsets3d"):
        return "points", raw | _coordinates(np.ma.column_stack(artist._offsets3d), 3)
    if hasattr(artist, "_faces"):
        corners = np.where(np.asarray(artist._invalid_vertices)[..., None], np.nan, artist._faces)
        return "surface", raw | _coordinates(corners, 3)
    if hasattr(artist, "_segments3d"):
        return "lines", raw | _joined(artist._segments3d, 3)
    if hasattr(artist, "_3dverts_codes"):
        return "contours", raw | _joined([points for points, _ in artist._3dverts_codes], 3)
    if isinstance(artist, Quiver):
        return "arrows", raw | _coordinates(artist.get_offsets()) | {"u": artist.U, "v": artist.V}
    if isinstance(artist, QuadMesh):
        return "mesh", raw | _coordinates(artist.get_coordinates())
    outlines = [path.vertices for path in artist.get_paths()]
    if isinstance(artist, PathCollection):
        marker = np.concatenate([[0.0], *map(np.ravel, outlines)])
        shape = {"sizes": artist.get_sizes(), "marker outline": marker}
        return "points", raw | _coordinates(artist.get_offsets()) | shape
    if not isinstance(artist, ContourSet):
        raw["offsets"] = artist.get_offsets()
    return "contours" if isinstance(artist, ContourSet) else "shapes", raw | _joined(outlines)


def _legend(legend: Legend) -> str:
    entries = [legend.get_title().get_text()]
    handle: Any
    for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False):
        is_line = isinstance(handle, Line2D)
        colour = (
            "none" if handle is None else handle.get_color() if is_line else handle.get_facecolor()
        )
        entries.append(f"{text.get_text()} ({_colours(colour)})")
    return ", ".join(filter(None, entries))
