"""A pen that draws outlined shapes, and the people, animals and scenery that pictures share."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import cos, radians, sin

from PIL import ImageDraw

WIDTH, HEIGHT = 1600, 1000
SUPERSAMPLING = 3
OUTLINE = 2.4

INK, WHITE, CREAM, GREY, SLATE = "#33303c", "#ffffff", "#fbf1d9", "#c9ccd4", "#5b6478"
RED, ORANGE, YELLOW, PINK = "#dc4b42", "#f39a36", "#fbd348", "#f39cb0"
BLUE, NAVY, TEAL, PURPLE, GLASS = "#4a90d9", "#36507e", "#37a79b", "#8d68b5", "#cdeaf7"
GREEN, PINE, WOOD, BROWN, SKY = "#5cab55", "#2f7654", "#d2a067", "#8d5d3b", "#bfe5f8"
FAIR, TAN, DARK = "#f8d5b8", "#e6b48a", "#a9714b"

Points = tuple[float, ...]
"""x, y, x, y, ..., with y growing downwards."""


@dataclass(frozen=True)
class Pen:
    """Draws in its own coordinates, so that a figure can be put anywhere, facing either way."""

    draw: ImageDraw.ImageDraw
    x: float = 0
    y: float = 0
    scale: float = SUPERSAMPLING
    facing: int = 1

    def at(self, x: float, y: float, scale: float = 1, facing: int = 1) -> Pen:
        [(x, y)] = self._pixels((x, y))
        return replace(self, x=x, y=y, scale=self.scale * scale, facing=self.facing * facing)

    def shape(self, colour: str, *points: float, outline: bool = True) -> None:
        corners = self._pixels(points)
        self.draw.polygon(corners, fill=colour)
        if outline:
            self._stroke(INK, OUTLINE * SUPERSAMPLING, [*corners, corners[0]])

    def box(
        self, colour: str, x0: float, y0: float, x1: float, y1: float, outline: bool = True
    ) -> None:
        self.shape(colour, x0, y0, x1, y0, x1, y1, x0, y1, outline=outline)

    def oval(
        self, colour: str, x: float, y: float, rx: float, ry: float = 0, outline: bool = True
    ) -> None:
        self.shape(colour, *arc(x, y, rx, ry or rx), outline=outline)

    def line(self, colour: str, width: float, *points: float) -> None:
        self._stroke(colour, width * self.scale, self._pixels(points))

    def limb(self, colour: str, width: float, *points: float) -> None:
        """A thick line with an outline."""
        self._stroke(INK, width * self.scale + 2 * OUTLINE * SUPERSAMPLING, self._pixels(points))
        self.line(colour, width, *points)

    def _stroke(self, colour: str, width: float, pixels: list[tuple[float, float]]) -> None:
        for start, end in pairwise(pixels):
            self.draw.line([start, end], fill=colour, width=round(width))
        for point in pixels:
            self.draw.circle(point, width / 2 - 0.5, fill=colour)

    def _pixels(self, points: Points) -> list[tuple[float, float]]:
        return [
            (self.x + x * self.scale * self.facing, self.y + y * self.scale)
            for x, y in zip(points[::2], points[1::2], strict=True)
        ]


def arc(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360) -> Points:
    """Points along an ellipse, in degrees clockwise from the right."""
    angles = (radians(start + (end - start) * step / 60) for step in range(61))
    return tuple(value for a in angles for value in (x + rx * cos(a), y + ry * sin(a)))


# A person faces right, with the hips at the origin. A limb is its middle joint, then its end.
STANDING = (-16, 65, -18, 128), (16, 65, 18, 128)
WALKING = (-20, 65, -52, 120), (34, 60, 42, 128)
SITTING = (58, 0, 56, 72), (74, 4, 80, 74)
ON_THE_GROUND = (60, -24, 118, 8), (66, -4, 138, 12)
KNEELING = (-4, 56, -66, 60), (56, 4, 54, 60)
HANGING = (-44, -52, -42, -6)


@dataclass(frozen=True)
class Person:
    top: str
    bottom: str
    skin: str = FAIR
    hair: str = INK
    style: str = "short"  # Or "long", "bun", "plait" or "bald".
    skirt: bool = False
    glasses: bool = False
    hat: str = ""
    shoes: str = SLATE
    child: bool = False

    def draw(
        self, pen: Pen, arms: tuple[Points, Points], legs: tuple[Points, Points] = STANDING
    ) -> None:
        head = pen.at(3, -152, 1.22) if self.child else pen.at(3, -146)
        self._hair_behind(head)
        self._arm(pen, 24, arms[1])
        for hip, leg in zip((-14, 14), legs, strict=True):
            pen.limb(self.bottom, 20 if self.skirt else 27, hip, 0, *leg)
            pen.oval(self.shoes, leg[2] + 9, leg[3] + 8, 23, 12)
        if self.skirt:
            pen.shape(self.top, -32, -10, 32, -10, 54, 68, -54, 68)
        pen.limb(self.skin, 17, 2, -125, 2, -100)
        pen.shape(self.top, -34, 4, *arc(0, -84, 35, 26, 180, 360), 34, 4)
        self._head(head)
        self._arm(pen, -24, arms[0])

    def _arm(self, pen: Pen, shoulder: float, arm: Points) -> None:
        pen.limb(self.top, 20, shoulder, -92, *arm)
        pen.oval(self.skin, *arm[2:], 12)

    def _hair_behind(self, pen: Pen) -> None:
        if self.style == "long":
            pen.shape(self.hair, *arc(-3, -2, 41, 40, 180, 360), 38, 46, -50, 50)
        elif self.style == "bun":
            pen.oval(self.hair, -27, -33, 17)
        elif self.style == "plait":
            pen.limb(self.hair, 15, -28, -16, -48, -6, -54, 26)

    def _head(self, pen: Pen) -> None:
        pen.oval(self.skin, 0, 0, 34, 36)
        if self.style == "bald":
            pen.oval(self.hair, -28, -8, 10, 18)
        else:
            pen.shape(self.hair, *arc(0, -3, 36, 37, 155, 335), 14, -24, -14, -15, -22, 8)
        if self.hat:
            pen.shape(self.hat, *arc(0, -22, 34, 30, 180, 360))
            pen.limb(self.hat, 8, -38, -22, 42, -22)
        for x in (-1, 22):
            pen.oval(INK, x, -2, 3.2, 4.2, outline=False)
            if self.glasses:
                pen.line(INK, 1.8, *arc(x, -2, 10, 9))
        pen.line(INK, 1.8, 12, 4, 15, 10, 11, 11)
        pen.line(INK, 2.2, *arc(9, 14, 12, 9, 30, 150))


def sun(pen: Pen) -> None:
    for angle in map(radians, range(0, 360, 30)):
        pen.line(YELLOW, 7, 72 * cos(angle), 72 * sin(angle), 96 * cos(angle), 96 * sin(angle))
    pen.oval(YELLOW, 0, 0, 56, outline=False)


def cloud(pen: Pen, colour: str = WHITE) -> None:
    for x, y, radius in ((-62, 8, 30), (-20, -12, 46), (34, -4, 38), (72, 12, 26)):
        pen.oval(colour, x, y, radius, outline=False)
    pen.box(colour, -62, 10, 72, 38, outline=False)


def tree(pen: Pen) -> None:
    pen.shape(BROWN, -34, 0, -20, -230, 20, -230, 34, 0)
    crown = ((-100, -265, 78), (100, -265, 78), (-60, -360, 82), (60, -360, 82), (0, -275, 90))
    for outline in (True, False):
        for x, y, radius in crown:
            pen.oval(GREEN, x, y, radius - (not outline), outline=outline)


def fir(pen: Pen, colour: str = PINE) -> None:
    pen.box(BROWN, -12, -40, 12, 0)
    for half, base in ((85, -35), (68, -100), (48, -160)):
        pen.shape(colour, -half, base, 0, base - 110, half, base)


def window(pen: Pen, colour: str = GLASS) -> None:
    pen.box(colour, -36, -42, 36, 42)
    pen.line(INK, 2.5, 0, -42, 0, 42)
    pen.line(INK, 2.5, -36, 0, 36, 0)


def wheel(pen: Pen, hub: str = GREY) -> None:
    pen.oval("#47444f", 0, 0, 50)
    pen.oval(hub, 0, 0, 27)
    pen.oval(INK, 0, 0, 6)


def apple(pen: Pen) -> None:
    pen.oval(RED, 0, 0, 16, 15)
    pen.line(INK, 2.5, 0, -11, 2, -22)
    pen.oval(PINE, 9, -20, 7, 4, outline=False)


def basket(pen: Pen) -> None:
    pen.limb(WOOD, 5, *arc(0, -48, 42, 50, 180, 360))
    pen.shape(WOOD, -52, -50, 52, -50, 40, 0, -40, 0)
    for y, half in ((-34, 47), (-17, 43)):
        pen.line(BROWN, 2.5, -half, y, half, y)


def bucket(pen: Pen, colour: str) -> None:
    """It hangs from the origin."""
    pen.line(INK, 3, *arc(0, 32, 30, 32, 180, 360))
    pen.shape(colour, -32, 30, 32, 30, 24, 88, -24, 88)


def dog(pen: Pen, colour: str, running: bool) -> None:
    reach = 40 if running else 0
    pen.limb(colour, 11, -55, -72, -82, -92, -88, -118)
    for x, stride in ((-28, -0.6), (28, 0.6), (-46, -1), (46, 1)):
        pen.limb(colour, 15, x, -55, x + stride * reach, -6 - reach / 3)
    pen.limb(colour, 50, -38, -64, 36, -64, 56, -92)
    pen.line(RED, 8, 32, -97, 72, -72)
    pen.limb(colour, 26, 76, -104, 102, -101)
    pen.oval(colour, 64, -113, 29, 27)
    pen.line(colour, 25, 76, -104, 102, -101)
    pen.oval("#5f3f2a", 45, -106, 12, 25)
    pen.oval(INK, 114, -107, 6)
    pen.oval(INK, 76, -120, 3)
    pen.line(INK, 2, *arc(96, -101, 15, 7, 30, 160))
