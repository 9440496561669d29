"""The points of a cloud on a page, each leading to its tick."""

from collections.abc import Sequence

from bardo_daemon.signals.point_cloud import Array, Cloud
from bardo_proto.model.explanation_pages import Prose, Series, Table, TableRow, number

_MOST_ROWS = 40
_NEAREST = 12
_AXES_SHOWN = 3


def about(cloud: Cloud) -> Prose:
    return Prose(f"The points are the last {len(cloud.window)} observations of {cloud.embedding}.")


def counted(title: str, shown: int, count: int) -> str:
    return title + f": {shown} of {count}" * (shown < count)


def observations(cloud: Cloud, title: str, indices: Sequence[int]) -> Table:
    rows = [_entry(cloud, index) for index in indices[:_MOST_ROWS]]
    return Table(counted(title, len(rows), len(indices)), _columns(cloud), rows)


def nearest(cloud: Cloud) -> Table:
    rows = [_entry(cloud, -1, "latest")]
    rows += [_entry(cloud, index, number(away)) for index, away in cloud.nearest()[:_NEAREST]]
    return Table("The latest observation and its nearest", _columns(cloud, "distance"), rows)


def scatter(name: str, plane: Array, indices: Sequence[int]) -> Series:
    return Series(name, plane[[*indices], 0].tolist(), plane[[*indices], 1].tolist())


def _columns(cloud: Cloud, *more: str) -> list[str]:
    return ["event", "steps ago", *more, *cloud.axes[:_AXES_SHOWN]]


def _entry(cloud: Cloud, index: int, *more: str) -> TableRow:
    count = len(cloud.positions)
    position = cloud.positions[index]
    coordinates = [f"{value:.2f}" for value in cloud.points[index, :_AXES_SHOWN]]
    cells = [str(position), str(count - 1 - index % count), *more, *coordinates]
    return TableRow(cells, f"tick/{position}")
