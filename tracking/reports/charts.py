"""Points and lines as SVG. Shapes tell the points apart; the page's style sheet adds the colours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from xml.etree import ElementTree

import leather

from tracking.core.documents import printable
from tracking.core.records import Interval

Mark = Literal["dot", "ring", "diamond", "square"]
MARKS: dict[Mark, str] = {
    "dot": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "ring": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "diamond": "m0-8 8 8-8 8-8-8z",
    "square": "m-4-4h8v8h-8z",
}
_WIDTH = 440


@dataclass(frozen=True)
class Point:
    """`interval` runs along x. `nudge` moves the point down, in pixels, to part it from a neighbour."""

    x: float
    y: float
    mark: Mark
    label: str
    interval: Interval | None = None
    nudge: float = 0


@dataclass(frozen=True)
class Figure:
    """`x` and `y` are each an axis's name, or the labels of the positions 0, 1, ...

    `breaks` are the positions along x before which a rule is drawn, with their labels.
    """

    title: str
    caption: str
    points: Sequence[Point]
    legend: dict[Mark, str]
    x: str | Sequence[str]
    y: str | Sequence[str]
    lines: Sequence[Sequence[tuple[float, float]]] = ()
    breaks: dict[int, str] = field(default_factory=dict)
    height: int = 280

    def svg(self) -> str:
        """Users' text is escaped by ElementTree."""
        chart = leather.Chart()
        xs = [x for point in self.points for x in (point.x, *(point.interval or ()))]
        for axis, values, set_scale, add_axis in (
            (self.x, xs, chart.set_x_scale, chart.add_x_axis),
            (self.y, [point.y for point in self.points], chart.set_y_scale, chart.add_y_axis),
        ):
            scale, ticks, label = _numbers(values) if isinstance(axis, str) else _positions(axis)
            set_scale(scale)
            add_axis(ticks, label, printable(axis) if isinstance(axis, str) and axis else None)
        chart.add_series(leather.Series([(point.x, point.y) for point in self.points]), _Drawing(self))
        root = ElementTree.Element("svg", viewBox=f"0 0 {_WIDTH} {self.height}", role="img")
        root.set("aria-label", printable(f"{self.title}. {self.caption}"))
        root.append(chart.to_svg_group(_WIDTH, self.height))
        return ElementTree.tostring(root, encoding="unicode")


_Axis = tuple[Any, Sequence[Any], Callable[..., str]]


def _numbers(values: Sequence[float]) -> _Axis:
    low, high = min(values), max(values)
    if high - low <= abs(high) / 1000:  # For an empty range, leather would draw 0 to 1.
        low, high = (low - abs(low) / 10, high + abs(high) / 10) if high and high != 1 else (0, 1)
    scale = leather.Linear(round(low, 12), round(high, 12))
    whole = all(isinstance(value, int) for value in values)
    ticks = [tick for tick in scale.ticks() if not whole or tick == int(tick)]
    scale.contains = lambda value: (
        True
    )  # The rounding above, which keeps 0.6 from becoming 0.5999, is no reason to warn.
    return scale, ticks[:: 1 + len(ticks) // 8], lambda value, *_: f"{float(value):,.6g}"


def _positions(labels: Sequence[str]) -> _Axis:
    scale = leather.Ordinal(list(range(len(labels))))
    return scale, [at for at, label in enumerate(labels) if label], lambda at, *_: printable(labels[at])


class _Drawing(leather.Shape):
    def __init__(self, figure: Figure) -> None:
        self._figure = figure

    def validate_series(self, series: Any) -> None:
        """Any numbers will do."""

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: Any, *_: Any) -> ElementTree.Element:
        group, figure = ElementTree.Element("g"), self._figure

        def across(x: float) -> float:
            return round(float(x_scale.project(x, 0, width)), 1)

        def down(y: float) -> float:
            return round(float(y_scale.project(y, height, 0)), 1)

        def path(style: str, outline: str) -> ElementTree.Element:
            return ElementTree.SubElement(group, "path", {"class": style, "d": outline})

        for at, label in figure.breaks.items():
            x = (across(at - 1) + across(at)) / 2
            path("break", f"M{x} 0V{height}")
            text = ElementTree.SubElement(group, "text", {"x": str(x), "y": "-6", "text-anchor": "middle"})
            text.text = printable(label)
        for line in figure.lines:
            path("line", "M" + "L".join(f"{across(x)} {down(y)}" for x, y in line))
        for point in figure.points:
            y = down(point.y) + point.nudge
            if point.interval:
                low, high = map(across, point.interval)
                path(f"interval {point.mark}", f"M{low} {y - 4}v8m0-4H{high}m0-4v8")
            mark = path(point.mark, f"M{across(point.x)} {y}{MARKS[point.mark]}")
            ElementTree.SubElement(mark, "title").text = printable(point.label)
        return group
