"""Paragraphs and tiles."""

from functools import partial

from xlfuncs.model.blocks import TextBlock, Tile, TilesBlock
from xlfuncs.render.slides.canvas import Canvas, Piece, Shape, Text
from xlfuncs.render.slides.design import Box, Design
from xlfuncs.render.slides.paint import INK, MUTED, TONES, Color
from xlfuncs.render.slides.table_cells import cell_text

_SIZES = {"finding": 16, "note": 12, "footnote": 11}
_MARGIN, _TILE_GAP = 12, 12
_TILE_TEXT, _TILE_VALUE = 13, 26


def text_pieces(block: TextBlock, design: Design, height: float, is_alone: bool) -> list[Piece]:
    """A finding, or a note with a tone, stands in a box. With no figure, notes are large."""
    size, ruler = _SIZES["finding" if is_alone else block.role], design.ruler
    is_boxed = block.role == "finding" or block.tone != "neutral"
    color = TONES.get(block.tone, design.main) if is_boxed else None
    margin = _MARGIN if is_boxed else 0
    width = design.body.width - 2 * margin
    ink = MUTED if block.role == "footnote" else INK
    return [
        Piece(
            ruler.height(part, width, size) + margin,
            partial(_draw_text, Text(part, size, ink), color),
            heading=block.title,
            is_continued=at > 0,
        )
        for at, part in enumerate(ruler.parts(block.text, width, height - margin, size))
    ]


def _draw_text(text: Text, color: Color | None, canvas: Canvas, box: Box) -> None:
    if color:
        canvas.write(box, canvas.paragraphs(text), color.wash, _MARGIN)
        canvas.draw(Shape(box._replace(width=3), color))
    else:
        canvas.write(box, canvas.paragraphs(text))


def tiles_piece(block: TilesBlock, design: Design) -> Piece:
    width = (design.body.width + _TILE_GAP) / len(block.tiles) - _TILE_GAP
    tiles = [_tile_texts(tile, design) for tile in block.tiles]
    heights = [
        max(design.ruler.height(x.text, width - 2 * _MARGIN, x.size, x.bold) for x in across)
        for across in zip(*tiles, strict=True)
    ]

    def draw(canvas: Canvas, box: Box) -> None:
        for at, (tile, texts) in enumerate(zip(block.tiles, tiles, strict=True)):
            place = box._replace(left=box.left + at * (width + _TILE_GAP), width=width)
            wash = TONES.get(tile.tone, design.main).wash
            canvas.write(place, canvas.paragraphs(*texts), wash, _MARGIN)

    return Piece(sum(heights) + _MARGIN, draw, stretch=90, heading=block.title)


def _tile_texts(tile: Tile, design: Design) -> list[Text]:
    color = TONES.get(tile.tone, design.main)
    return [
        Text(tile.label, _TILE_TEXT, align="ctr"),
        Text(cell_text(tile.value, tile.format), _TILE_VALUE, color, bold=True, align="ctr"),
        Text(tile.note, _TILE_TEXT, MUTED, align="ctr"),
    ]
