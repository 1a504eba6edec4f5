"""SVG figures: a block of threads coloured by value, and a map of the shapes that satisfy a condition."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from uniprove.ir.launch import show_shape
from uniprove.report.lanes import describe_lanes, lanes_by_value, legend_values
from uniprove.report.strings import clip, count, printable
from uniprove.results import Condition, Counterexample, Shown, Triple

Cell = tuple[int, int]  # column and row

_WIDE, _TALL = 13, 20  # a thread's cell
_LEFT, _TOP = 62, 16  # room for labels
_MAX_COLUMNS, _MAX_ROWS = 96, 40
_MAP_CELL = (4, 10)
_MAP_SIZE = (200, 8)
_FEW_SHAPES = 12


def block_picture(example: Counterexample) -> str:
    first = example.wave_index * example.wave
    values = dict(enumerate(example.block_values)) or dict(enumerate(example.wave_values, first))
    cells, row_labels, across = _layout(example, list(values))
    colours = _colours([*example.wave_values, *values.values()])
    columns, rows = (max(axis) + 1 for axis in zip(*cells.values(), strict=True))
    parts = [_label(_LEFT + n * _WIDE + 2, _TOP - 6, n or f"{across} 0") for n in range(0, columns, 8)]
    parts += [_label(_LEFT - 6, _TOP + row * _TALL + 14, text, "end") for row, text in row_labels.items()]
    parts += [_thread(example, n, cells[n], value, colours) for n, value in values.items()]
    for wave in sorted({n // example.wave for n in cells}, key=lambda wave: wave == example.wave_index):
        inside = [cell for n, cell in cells.items() if n // example.wave == wave]
        kind = "wave offending" if wave == example.wave_index else "wave"
        parts.append(f'<path class="{kind}" d="{"".join(_outline(inside))}"/>')
    for lane in example.lanes:
        if cell := cells.get(first + lane.lane):
            x, y = _corner(cell)
            parts.append(f'<circle class="witness" cx="{x + _WIDE / 2}" cy="{y + _TALL / 2}" r="3"/>')
    size = _LEFT + columns * _WIDE + 16, _TOP + rows * _TALL + 4
    svg = _svg(size, "The threads of the block, coloured by value", parts)
    return f"<figure>{svg}<figcaption>{_legend(example, colours)}</figcaption></figure>"


def _layout(example: Counterexample, threads: Sequence[int]) -> tuple[dict[int, Cell], dict[int, str], str]:
    """Each thread's cell, the rows' labels, and what runs across: the block's own rows, where they fit."""
    width, height, depth = example.block_dim
    if example.block_values and width <= _MAX_COLUMNS and (height + 1) * depth <= _MAX_ROWS:
        cells = {n: (n % width, n // width + n // (width * height)) for n in threads}  # a gap between planes
        labels = {
            z * (height + 1) + y: f"y {y}, z {z}" if depth > 1 else f"y {y}"
            for z, y in itertools.product(range(depth), range(height))
        }
        return cells, labels, "x"
    top = threads[0] // example.wave
    cells = {n: (n % example.wave, n // example.wave - top) for n in threads}
    return cells, {row: f"wave {top + row}" for _, row in cells.values()}, "lane"


def _colours(values: Sequence[Shown | None]) -> dict[Shown, str]:
    """Steps of the golden angle keep the first few hues, those of the offending wave, far apart."""
    distinct = dict.fromkeys(value for value in values if value is not None)
    return {
        value: f"hsl({(30 + 137.5 * n) % 360:g} 62% {70 + n % 3 * 4}%)" for n, value in enumerate(distinct)
    }


def _thread(
    example: Counterexample, n: int, cell: Cell, value: Shown | None, colours: Mapping[Shown, str]
) -> str:
    width, height, _ = example.block_dim
    x, y = _corner(cell)
    paint = 'class="lane idle"' if value is None else f'class="lane" fill="{colours[value]}"'
    ids = f"threadIdx ({n % width}, {n // width % height}, {n // (width * height)})"
    tip = f"{ids}, lane {n % example.wave}: {'takes no part' if value is None else value}"
    return (
        f'<rect x="{x}" y="{y}" width="{_WIDE}" height="{_TALL}" {paint}><title>{_text(tip)}</title></rect>'
    )


def _outline(cells: Sequence[Cell]) -> Iterator[str]:
    """The edges of a wave's cells that no other cell of it shares."""
    inside = set(cells)
    for column, row in cells:
        x, y = _corner((column, row))
        edges = {
            (column, row - 1): f"M{x} {y}h{_WIDE}",
            (column, row + 1): f"M{x} {y + _TALL}h{_WIDE}",
            (column - 1, row): f"M{x} {y}v{_TALL}",
            (column + 1, row): f"M{x + _WIDE} {y}v{_TALL}",
        }
        yield from (edge for neighbour, edge in edges.items() if neighbour not in inside)


def _legend(example: Counterexample, colours: Mapping[Shown, str]) -> str:
    groups, named = lanes_by_value(example), legend_values(example)
    keys = "".join(
        f'<span class="key"><i style="background:{colours[value]}"></i>'
        f"<code>{_text(value)}</code> in {clip(describe_lanes(groups[value]), 40)}</span>"
        for value in named
    )
    others = f"and {count(len(groups) - len(named), 'other value')}" if len(groups) > len(named) else ""
    return (
        f"{keys}{others}<br>Each cell is a thread, coloured by its value, and each outline is a wave. "
        f"The heavy one is wave {example.wave_index}; dots mark the lanes of the table."
    )


def shape_map(condition: Condition) -> str:
    return "".join(_wave_map(wave, shapes) for wave, shapes in condition.shapes.items())


def _wave_map(wave: int, shapes: Sequence[Triple]) -> str:
    caption = f"With waves of {wave}, it holds for {count(len(shapes), 'block shape')}"
    if len(shapes) <= _FEW_SHAPES:
        listed = ", ".join(map(show_shape, shapes))
        return f"<p>{caption}{': ' + listed if listed else ''}.</p>"
    depths = sorted({z for _, _, z in shapes})[:2]
    planes = "".join(_plane({(x, y) for x, y, z in shapes if z == depth}, depth) for depth in depths)
    return f"<figure>{planes}<figcaption>{caption}. The smallest are shown in green.</figcaption></figure>"


def _plane(holds: set[Cell], depth: int) -> str:
    (columns, rows), (width, height) = _MAP_SIZE, _MAP_CELL
    parts = [_label(0, _TOP - 6, f"z {depth}")]
    parts += [_label(_LEFT + (x - 0.5) * width, _TOP - 6, f"x {x}", "middle") for x in range(32, columns, 32)]
    for y in range(1, rows + 1):
        top = _TOP + (y - 1) * height
        parts.append(_label(_LEFT - 6, top + height - 2, f"y {y}", "end"))
        for inside, run in itertools.groupby(((x, y) for x in range(1, columns + 1)), holds.__contains__):
            xs = [x for x, _ in run]
            box = (
                f'x="{_LEFT + (xs[0] - 1) * width}" y="{top}" width="{len(xs) * width}" height="{height - 1}"'
            )
            tip = f"<title>x {xs[0]} to {xs[-1]}, y {y}, z {depth}</title>"
            parts.append(f'<rect class="{"holds" if inside else "idle"}" {box}>{tip}</rect>')
    size = _LEFT + columns * width, _TOP + rows * height + 4
    return _svg(size, f"The block shapes with blockDim.z = {depth} that satisfy the condition", parts)


def _svg(size: tuple[int, int], description: str, parts: Sequence[str]) -> str:
    box = f'width="{size[0]}" height="{size[1]}" viewBox="0 0 {size[0]} {size[1]}"'
    return f'<svg role="img" aria-label="{description}" {box}>{"".join(parts)}</svg>'


def _label(x: float, y: float, text: object, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'


def _corner(cell: Cell) -> tuple[int, int]:
    return _LEFT + cell[0] * _WIDE, _TOP + cell[1] * _TALL


def _text(value: object) -> str:
    return escape(printable(str(value)))
