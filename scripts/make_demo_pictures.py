"""Draw the six pictures of the demo study. Each shows the events in demo_descriptions.py."""

import argparse
from collections.abc import Callable
from pathlib import Path
from random import Random

from drawing import (
    BLUE,
    BROWN,
    CREAM,
    DARK,
    FAIR,
    GLASS,
    GREEN,
    GREY,
    HANGING,
    HEIGHT,
    INK,
    KNEELING,
    NAVY,
    ON_THE_GROUND,
    ORANGE,
    PINE,
    PINK,
    PURPLE,
    RED,
    SITTING,
    SKY,
    SLATE,
    SUPERSAMPLING,
    TAN,
    TEAL,
    WALKING,
    WHITE,
    WIDTH,
    WOOD,
    YELLOW,
    Pen,
    Person,
    apple,
    arc,
    basket,
    bucket,
    cloud,
    dog,
    fir,
    sun,
    tree,
    wheel,
    window,
)
from PIL import Image, ImageDraw

FOLDER = Path(__file__).resolve().parents[1] / "src" / "pictale" / "demo_study" / "pictures"


def backdrop(pen: Pen, sky: str, ground: str, horizon: float) -> None:
    pen.box(sky, 0, 0, WIDTH, horizon, outline=False)
    pen.box(ground, 0, horizon, WIDTH, HEIGHT, outline=False)


def scatter(count: int, top: float, bottom: float) -> list[tuple[float, float]]:
    random = Random(count)
    return [(random.uniform(0, WIDTH), random.uniform(top, bottom)) for _ in range(count)]


def farm(pen: Pen) -> None:
    backdrop(pen, SKY, "#b5da86", 400)
    sun(pen.at(130, 120))
    cloud(pen.at(720, 110))
    cloud(pen.at(1120, 150, 0.8))
    pen.shape("#9ccb78", *arc(1050, 400, 650, 110, 180, 360), outline=False)
    pen.shape("#e3cb92", 0, 470, WIDTH, 440, WIDTH, 530, 0, 570, outline=False)
    barn(pen.at(370, 440))
    tractor(pen.at(850, 520, 0.85))
    tree(pen.at(1410, 690, 1.1))
    for x, y in ((1290, 400), (1350, 290), (1430, 250), (1500, 310), (1540, 410), (1420, 370)):
        apple(pen.at(x, y))
    apple(pen.at(1318, 478))
    picker = Person(ORANGE, NAVY, TAN, child=True)
    picker.draw(pen.at(1250, 625, 0.7), (HANGING, (66, -125, 88, -188)))
    for x in (1316, 1344):
        apple(pen.at(x, 705))
    basket(pen.at(1330, 750, 0.85))
    washing_line(pen.at(70, 900))
    Person(BLUE, FAIR, hair=BROWN, style="bun", skirt=True).draw(
        pen.at(140, 810), ((40, -100, 92, -176), (84, -110, 140, -172))
    )
    goat(pen.at(696, 903, 1.1, -1))
    feeder = Person(PINK, DARK, DARK, style="plait", skirt=True, child=True)
    feeder.draw(pen.at(960, 830, 0.8), ((-48, -55, -56, -12), (66, -70, 112, -78)))
    bucket(pen.at(915, 822, 0.8), GREY)
    for x, y in ((1075, 785), (1092, 815), (1112, 800), (1105, 850), (1130, 880), (1100, 925)):
        pen.oval(YELLOW, x, y, 5)
    for x, y, colour in ((1240, 880, WHITE), (1190, 970, WOOD), (1410, 940, WHITE)):
        hen(pen.at(x, y, facing=-1), colour)


def barn(pen: Pen) -> None:
    pen.shape(RED, -150, 0, -150, -170, -100, -250, 0, -295, 100, -250, 150, -170, 150, 0)
    pen.limb(SLATE, 14, -164, -155, -104, -254, 0, -300, 104, -254, 164, -155)
    pen.box("#b23a35", -70, -135, 70, 0)
    pen.line(WHITE, 7, -64, -6, -64, -129, 64, -129, 64, -6, -64, -129, 64, -129, -64, -6, 64, -6)
    window(pen.at(0, -205, 0.7))


def tractor(pen: Pen) -> None:
    pen.limb(SLATE, 12, 130, -150, 130, -215)
    cloud(pen.at(105, -250, 0.35), GREY)
    pen.limb(SLATE, 12, -118, -215, -112, -150, -60, -150)
    bonnet = 30, -95, 30, -160, 180, -150, 185, -55
    pen.shape(RED, -120, -150, -30, -150, -20, -95, *bonnet, -120, -55)
    pen.limb(SLATE, 6, 32, -160, 10, -198, 20, -212, -2, -184)
    driver = Person(TEAL, NAVY, hair=BROWN, hat=YELLOW)
    driver.draw(pen.at(-75, -165, 0.72), ((30, -50, 102, -36), (70, -66, 122, -58)), SITTING)
    pen.oval(YELLOW, 180, -128, 10, 14)
    wheel(pen.at(-95, -60, 1.55), YELLOW)
    wheel(pen.at(130, -28, 0.92), YELLOW)


def washing_line(pen: Pen) -> None:
    for x in (0, 750):
        pen.limb(WOOD, 10, x, 0, x, -290)
    pen.line(INK, 2.5, 0, -280, 170, -268, 480, -262, 750, -280)
    pen.box(CREAM, 160, -268, 255, -140)
    pen.shape(NAVY, 285, -266, 355, -265, 362, -130, 329, -130, 320, -220, 311, -130, 278, -130)
    sleeves = 412, -222, 394, -208, 374, -230, 410, -264, 490, -262, 526, -228, 506, -208, 490, -222
    pen.shape(YELLOW, *sleeves, 505, -190, 546, -160, 470, -158, 412, -160)
    for x in (168, 247, 292, 348, 416, 484):
        pen.limb(RED, 4, x, -276, x, -258)


def goat(pen: Pen) -> None:
    pen.limb(WHITE, 10, -62, -92, -80, -116)
    for x in (-52, -32, 22, 42):
        pen.limb(WHITE, 12, x, -70, x, -6)
        pen.oval(SLATE, x + 2, 0, 9, 6)
    pen.limb(WHITE, 52, -42, -80, 28, -80)
    pen.limb(WHITE, 30, 26, -88, 44, -140)
    pen.line(WHITE, 51, -42, -80, 28, -80)
    for x in (14, 28):
        pen.limb(WOOD, 7, *arc(x, -165, 22, 34, 255, 360))
    pen.shape(WHITE, 62, -140, 68, -112, 78, -142)
    pen.oval(WHITE, 56, -153, 34, 20)
    pen.oval(WHITE, 18, -154, 17, 7)
    pen.oval(INK, 58, -160, 2.5)
    pen.line(INK, 2, 62, -146, 72, -142, 84, -145)


def hen(pen: Pen, colour: str) -> None:
    for x in (-8, 10):
        pen.line(ORANGE, 5, x, -24, x, 0, x + 12, 0)
    for x in (24, 33, 42):
        pen.oval(RED, x, -97, 6, 9)
    pen.shape(ORANGE, 46, -86, 66, -77, 46, -71)
    head, belly = arc(32, -78, 18, 18, 180, 360), arc(0, -52, 48, 32, 0, 180)
    pen.shape(colour, -58, -88, -24, -66, 8, -64, *head, *belly)
    pen.line(INK, 2, *arc(-4, -54, 24, 16, 10, 170))
    pen.oval(INK, 37, -81, 2)


def beach(pen: Pen) -> None:
    backdrop(pen, SKY, "#56b1dc", 300)
    sun(pen.at(790, 115))
    cloud(pen.at(260, 100))
    cloud(pen.at(1130, 120, 0.8))
    for x, y in scatter(26, 320, 490):
        pen.line("#a5daf1", 4, *arc(x, y, 24, 8, 200, 340))
    for colour, y in ((WHITE, 800), ("#f6e0a8", 816)):
        pen.oval(colour, 700, y, 1900, 280, outline=False)
    lighthouse(pen.at(1440, 330))
    rowing_boat(pen.at(930, 410, 0.8))
    sunshade(pen.at(170, 800))
    pen.shape(TEAL, 200, 755, 560, 755, 600, 835, 170, 835)
    reader = Person(PURPLE, TAN, TAN, style="long")
    reader.draw(pen.at(330, 785), ((-10, -44, 58, -62), (66, -56, 104, -78)), ON_THE_GROUND)
    pen.shape(RED, 378, 668, 418, 680, 456, 662, 450, 720, 416, 736, 382, 724)
    pen.line(WHITE, 4, 382, 670, 418, 682, 453, 665)
    pen.line(INK, 2, 418, 684, 416, 734)
    basket(pen.at(290, 950, 1.1))
    seagull(pen.at(130, 900))
    builder = Person(GREEN, BLUE, DARK, shoes=DARK, child=True)
    builder.draw(pen.at(670, 890, 0.78), ((20, -50, 96, -44), (74, -84, 124, -96)), KNEELING)
    sandcastle(pen.at(850, 950))
    bucket(pen.at(1010, 880, 0.8), BLUE)
    thrower = Person(RED, FAIR, hair=ORANGE, style="plait", skirt=True, child=True)
    thrower.draw(pen.at(1090, 700, 0.75), ((-62, -62, -80, -26), (72, -116, 108, -160)), WALKING)
    pen.oval(WHITE, 1270, 590, 34)
    for start, colour in ((0, RED), (120, YELLOW), (240, BLUE)):
        pen.shape(colour, 1270, 590, *arc(1270, 590, 34, 34, start, start + 60))
    dog(pen.at(1430, 830, 1.1, -1), "#b57c4a", running=True)


def lighthouse(pen: Pen) -> None:
    pen.shape(GREY, -150, 20, -100, -24, 60, -34, 180, -4, 180, 20)
    pen.shape(WHITE, -42, -20, -26, -200, 26, -200, 42, -20)
    pen.shape(RED, -38, -62, -34, -106, 34, -106, 38, -62)
    pen.shape(RED, -30, -152, -26, -200, 26, -200, 30, -152)
    pen.box(YELLOW, -19, -236, 19, -200)
    pen.shape(NAVY, -32, -236, 0, -266, 32, -236)


def rowing_boat(pen: Pen) -> None:
    rower = Person(YELLOW, NAVY, hair=WHITE, style="bald")
    tucked = (40, 10, 70, 10)
    rower.draw(pen.at(10, -22, 0.8, -1), ((14, -52, 62, -44), (60, -66, 84, -56)), (tucked, tucked))
    pen.shape(RED, -160, -30, 185, -36, 125, 36, -130, 36)
    pen.line(WHITE, 7, -148, -12, 160, -16)
    pen.limb(WOOD, 7, -42, -58, 30, 50)
    pen.limb(WOOD, 19, 28, 47, 48, 76)


def sunshade(pen: Pen) -> None:
    pen.limb(WHITE, 8, 40, 0, 100, -350)
    for index, colour in enumerate((ORANGE, WHITE, ORANGE, WHITE, ORANGE)):
        x = -130 + 92 * index
        pen.shape(colour, 104, -390, x, -305 + 14 * index, x + 92, -291 + 14 * index)


def seagull(pen: Pen) -> None:
    for x in (-10, 8):
        pen.line(ORANGE, 5, x, 20, x, 56, x + 14, 56)
    pen.shape(GREY, -6, -14, 6, -92, -34, -70, -32, -14)
    head, belly = arc(38, -40, 21, 21, 170, 380), arc(0, -4, 50, 30, 0, 150)
    pen.shape(WHITE, -86, -12, 12, -22, *head, *belly)
    pen.shape(GREY, 10, -6, -36, -74, -92, -88, -66, -44, -34, 2)
    pen.shape(WOOD, 66, -24, 122, -44, 112, 14)
    pen.shape(GREEN, 70, -32, 128, -48, 118, 5)
    pen.shape(CREAM, 68, -38, 124, -58, 114, -4)
    pen.shape(ORANGE, 56, -48, 90, -38, 56, -32)
    pen.oval(INK, 44, -45, 2.5)


def sandcastle(pen: Pen) -> None:
    pen.line(INK, 3, 0, -150, 0, -215)
    pen.shape(RED, 0, -215, 46, -199, 0, -183)
    pen.box("#e2b96f", -90, -62, 90, 0)
    for x, height in ((-80, 105), (80, 105), (0, 160)):
        battlements = -28, 0, -16, 0, -16, 12, -6, 12, -6, 0, 6, 0, 6, 12, 16, 12, 16, 0, 28, 0
        pen.at(x, -height).shape("#eac884", -32, height, *battlements, 32, height)
    pen.shape(BROWN, *arc(0, 0, 17, 46, 180, 360))


def winter(pen: Pen) -> None:
    backdrop(pen, "#b4d0ea", "#f1f6fc", 480)
    pen.shape("#dfeaf7", 640, 480, *arc(1640, 600, 900, 370, 198, 275), 1600, 700, outline=False)
    for x, y, size in ((730, 490, 0.8), (860, 440, 0.6), (1540, 270, 0.7)):
        fir(pen.at(x, y, size))
    cottage(pen.at(310, 570))
    pen.shape(GREY, 262, 572, 358, 572, 440, 790, 250, 790, outline=False)
    host = Person(PURPLE, SLATE, hair=WHITE, style="bun", skirt=True, glasses=True)
    host.draw(pen.at(570, 560, 0.85), ((0, -44, 62, -44), (60, -56, 128, -44)))
    pen.limb(WOOD, 7, 606, 512, 706, 512)
    for x in (632, 678):
        pen.limb(RED, 3, *arc(x + 12, 491, 9, 8, -90, 90))
        pen.box(RED, x - 12, 476, x + 12, 506)
        pen.line(GREY, 3, x, 468, x + 5, 458, x - 3, 448, x + 2, 438)
    digger = Person(GREEN, NAVY, DARK, hat=ORANGE)
    digger.draw(pen.at(170, 790), ((-34, -44, 14, -30), (54, -44, 78, 10)), WALKING)
    pen.limb(WOOD, 7, 168, 750, 330, 852)
    pen.oval(WHITE, 375, 846, 42, 28)
    pen.shape(BLUE, 322, 832, 350, 860, 430, 862, 418, 890, 320, 882)
    sledge(pen.at(1250, 480, 0.72, -1))
    snowman(pen.at(900, 930))
    maker = Person(PINK, NAVY, TAN, style="plait", hat=TEAL, child=True)
    maker.draw(pen.at(700, 835, 0.78), ((24, -54, 116, -40), (80, -90, 150, -108)))
    dog(pen.at(1330, 880, 1.15), "#b57c4a", running=True)
    pen.limb(RED, 18, 1440, 778, 1400, 815, 1340, 850, 1270, 905, 1190, 900, 1130, 916)
    for y in (-8, 0, 8):
        pen.line(RED, 4, 1124, 918 + y, 1102, 924 + 1.6 * y)
    for x, y in scatter(70, 0, 330):
        pen.oval(WHITE, x, y, 5, outline=False)


def cottage(pen: Pen) -> None:
    pen.box(RED, 100, -420, 150, -300)
    cloud(pen.at(170, -465, 0.45), GREY)
    pen.box("#e9b86c", -210, -250, 210, 0)
    pen.shape(WHITE, -245, -240, -150, -375, 150, -375, 245, -240)
    pen.box(NAVY, -48, -180, 48, 0)
    pen.oval(YELLOW, 30, -88, 6)
    for x in (-130, 130):
        window(pen.at(x, -135), "#fdeea6")


def sledge(pen: Pen) -> None:
    for y in (-70, -30):
        pen.line(GREY, 5, -110, y, -230, y - 50)
    for x, y in ((-30, 8), (80, 40)):
        pen.limb(WOOD, 8, x, y, x - 8, y + 34)
    pen.limb(RED, 8, -80, 32, *arc(150, 74, 28, 24, 100, -70))
    pen.limb(WOOD, 14, -66, 0, 130, 56)
    rider = Person(ORANGE, NAVY, hair=BROWN, hat=BLUE, child=True)
    arms = (-72, -124, -92, -180), (72, -124, 96, -178)
    rider.draw(pen.at(0, -4), arms, ((60, -8, 110, 34), (70, 6, 134, 36)))


def snowman(pen: Pen) -> None:
    pen.line(BROWN, 7, 50, -190, 130, -235, 150, -232, 130, -235, 138, -258)
    pen.line(BROWN, 7, -50, -200, -110, -255, -130, -256, -110, -255, -112, -276)
    for y, radius in ((-72, 90), (-182, 66), (-276, 48)):
        pen.oval(WHITE, 0, y, radius, radius * 0.93)
    pen.box(INK, -32, -372, 32, -314)
    pen.limb(INK, 6, -52, -312, 52, -312)
    for x, y in ((-16, -288), (16, -288), (0, -205), (0, -175), (0, -145)):
        pen.oval(INK, x, y, 4.5)
    pen.line(INK, 3, *arc(0, -264, 22, 16, 30, 150))
    pen.shape(ORANGE, 0, -280, 58, -268, 0, -264)


def street(pen: Pen, sky: str, ground: str) -> None:
    backdrop(pen, sky, ground, 560)
    houses = ("#f0d3b4", 170), ("#cfe0d0", 110), ("#ecc6c0", 200), ("#d3d6ea", 130), (CREAM, 190)
    for index, (colour, roof) in enumerate(houses):
        house = pen.at(index * 320 + 160, 0)
        house.box(colour, -160, roof, 160, 560, outline=False)
        house.box("#a89fa6", -160, roof - 22, 160, roof, outline=False)
        for x in (-90, 0, 90):
            for y in range(roof + 50, 450, 120):
                house.box("#f3f8fb", x - 26, y, x + 26, y + 66, outline=False)


def market(pen: Pen) -> None:
    street(pen, SKY, "#e4dccd")
    cloud(pen.at(1380, 70, 0.8))
    fruit_stall(pen.at(370, 880))
    sleeping_cat(pen.at(510, 870))
    shopper = Person(PURPLE, SLATE, hair=WHITE, style="bun", glasses=True)
    shopper.draw(pen.at(840, 720, 1.15), (HANGING, (56, -56, 96, -50)), WALKING)
    pen.line(INK, 3, *arc(950, 700, 24, 40, 180, 360))
    apple(pen.at(952, 792))
    tear = 996, 796, 978, 778, 966, 790, 950, 772, 934, 790, 924, 778, 904, 796
    pen.shape(CREAM, 908, 698, 992, 698, *tear)
    for x, y in ((962, 842), (940, 915), (1010, 900), (880, 945), (1050, 950), (1074, 862)):
        apple(pen.at(x, y, 1.15))
    helper = Person(BLUE, NAVY, child=True)
    helper.draw(pen.at(1180, 885, 0.85, -1), (HANGING, (66, -56, 108, -24)), KNEELING)
    pen.line(INK, 2, 1478, 640, 1490, 540, 1484, 470)
    pen.shape(RED, 1484, 460, 1474, 482, 1494, 482)
    pen.oval(RED, 1484, 400, 56, 68)
    pen.line(WHITE, 6, *arc(1484, 400, 38, 50, 205, 245))
    watcher = Person(YELLOW, FAIR, style="plait", skirt=True, child=True)
    watcher.draw(pen.at(1410, 750, 0.85, -1), ((-66, -80, -80, -128), (42, -52, 44, -8)))


def fruit_stall(pen: Pen) -> None:
    for x in (-280, 280):
        pen.limb(WOOD, 12, x, 0, x, -540)
    seller = Person(TEAL, NAVY, TAN, style="long")
    seller.draw(pen.at(0, -215, 1.15), (HANGING, (66, -62, 104, -96)))
    pen.oval(ORANGE, 124, -350, 19)
    for index in range(8):
        x = -320 + 80 * index
        colour = WHITE if index % 2 else RED
        pen.shape(colour, x * 0.86, -610, (x + 80) * 0.86, -610, *arc(x + 40, -520, 40, 28, 0, 180))
    for x, y in ((-215, -222), (-120, -222), (-168, -282)):
        pen.oval(GREEN, x, y, 50, 38)
        for radius in (10, 27):
            pen.line(PINE, 5, *arc(x, y, 47, radius))
    for row in range(3):
        for x in range(120 + 18 * row, 250 - 18 * row, 36):
            pen.oval(ORANGE, x, -203 - 30 * row, 18)
    for x in (-36, -2, 32, 66):
        apple(pen.at(x, -201))
    pen.box(WOOD, -300, -186, 300, -125)
    pen.line(BROWN, 2.5, -298, -155, 298, -155)


def sleeping_cat(pen: Pen) -> None:
    pen.oval(ORANGE, 0, -34, 76, 38)
    for x in (-40, -16, 8):
        pen.line(BROWN, 6, x, -66, x - 4, -46)
    pen.limb(ORANGE, 14, -70, -20, -58, 0, 0, 6)
    pen.shape(ORANGE, 36, -46, 38, -86, 64, -60)
    pen.shape(ORANGE, 70, -60, 98, -84, 98, -44)
    pen.oval(ORANGE, 67, -32, 37, 31)
    for side in (-1, 1):
        face = pen.at(67, -32, facing=side)
        face.line(INK, 2.5, *arc(15, -6, 8, 6, 0, 180))
        face.line(INK, 1.5, 50, 2, 16, 10, 50, 16)
    pen.shape(PINK, 62, -26, 72, -26, 67, -19)


def rainy_day(pen: Pen) -> None:
    street(pen, "#aebdcd", "#d3d5d8")
    for x in (150, 620, 1050, 1450):
        cloud(pen.at(x, 55, 1.3), "#8797ab")
    pen.box("#9ba0ab", 0, 590, WIDTH, 770, outline=False)
    bus(pen.at(1090, 715))
    for x, y in scatter(170, 90, 960):
        pen.line("#6f9fd0", 3, x, y, x - 8, y + 28)
    bus_shelter(pen.at(310, 860))
    reader = Person(BROWN, SLATE, hair=WHITE, style="bald", glasses=True)
    reader.draw(pen.at(190, 750, 1.1), ((-14, -46, 30, -56), (80, -56, 146, -70)), SITTING)
    newspaper(pen.at(286, 672))
    dog(pen.at(440, 865, 0.8), "#e5b661", running=False)
    pen.limb(GREY, 9, 660, 820, 660, 400)
    pen.oval(BLUE, 660, 385, 50)
    pen.box(WHITE, 630, 366, 690, 398)
    pen.box(BLUE, 636, 372, 684, 384, outline=False)
    for x in (644, 676):
        pen.oval(INK, x, 400, 5)
    umbrella(pen.at(790, 475))
    Person(TEAL, SLATE, style="long", skirt=True).draw(
        pen.at(850, 720, 1.1), ((-58, -52, -54, -92), (76, -100, 112, -146))
    )
    pen.oval("#8fc3ea", 1060, 955, 160, 32)
    for x, y in ((-130, -50), (-100, -85), (-70, -40), (90, -45), (120, -85), (150, -48)):
        pen.oval("#8fc3ea", 1060 + x, 955 + y, 7, 12)
    jumper = Person(YELLOW, FAIR, style="plait", skirt=True, hat=YELLOW, shoes=RED, child=True)
    legs = (-26, 66, -52, 112), (34, 62, 22, 116)
    jumper.draw(pen.at(1060, 850, 0.72), ((-70, -92, -108, -120), (70, -92, 108, -122)), legs)


def bus(pen: Pen) -> None:
    pen.shape(GREEN, 0, -40, 0, -200, *arc(50, -300, 34, 40, 180, 270), 520, -340, 520, -40)
    for x in (30, 190, 350):
        pen.box(GLASS, x, -305, x + 135, -185)
    riders = Person(NAVY, NAVY, hat=NAVY), Person(PINK, NAVY, style="bun"), Person(ORANGE, NAVY)
    for x, rider in zip((105, 260, 420), riders, strict=True):
        rider.draw(pen.at(x, -160, 0.6, -1), (HANGING, (50, -50, 90, -56)), SITTING)
    pen.box(GREEN, 0, -185, 520, -40)
    pen.box(CREAM, 0, -160, 520, -135)
    pen.oval(YELLOW, 14, -92, 12, 18)
    for x in (130, 430):
        wheel(pen.at(x, -36))


def bus_shelter(pen: Pen) -> None:
    pen.box("#e2f0f6", -250, -440, 250, -50)
    for x in (-250, 250):
        pen.limb(SLATE, 12, x, 0, x, -440)
    pen.shape(NAVY, -290, -430, -260, -485, 260, -485, 290, -430)
    for x in (-200, 10):
        pen.limb(SLATE, 9, x, -20, x, -200)
    for y in (-195, -155, -90):
        pen.limb(WOOD, 20, -215, y, 25, y)


def newspaper(pen: Pen) -> None:
    for side in (-1, 1):
        page = pen.at(0, 0, facing=side)
        page.shape(WHITE, 0, -40, 62, -52, 62, 42, 0, 54)
        for y in range(-8, 40, 11):
            page.line(SLATE, 2.5, 10, y, 52, y - 8)
        page.line(INK, 8, 13, -26, 50, -33)


def umbrella(pen: Pen) -> None:
    pen.line(INK, 5, 0, 160, 30, -100)
    pen.shape(RED, *arc(24, 10, 140, 95, 180, 360))
    pen.line(INK, 2, *arc(24, 10, 56, 95, 180, 360))


def campsite(pen: Pen) -> None:
    backdrop(pen, "#33467c", "#6f9d6c", 560)
    for x, y in scatter(60, 10, 380):
        pen.oval("#fff3bd", x, y, 3.5, outline=False)
    pen.oval("#fff3bd", 1460, 140, 78, outline=False)
    for x, y, radius in ((1435, 115, 14), (1488, 160, 18), (1440, 178, 9)):
        pen.oval("#efdf9c", x, y, radius, outline=False)
    mountains = 0, 460, 420, 300, 700, 450, 960, 310, 1330, 500, WIDTH, 420
    pen.shape("#566a9b", 0, 560, *mountains, WIDTH, 560, outline=False)
    for x, size in ((880, 0.8), (1010, 0.95), (1130, 0.7)):
        fir(pen.at(x, 590, size))
    pen.oval("#a9b873", 820, 870, 480, 125, outline=False)
    tent(pen.at(590, 640))
    pen.limb(BROWN, 18, 100, 570, 220, 532, 360, 526)
    tree(pen.at(90, 690, 1.45))
    owl(pen.at(300, 521, 0.9))
    carrier = Person(BLUE, NAVY, child=True)
    carrier.draw(pen.at(250, 810, 0.8), ((-6, -36, 66, -26), (66, -46, 104, -32)), WALKING)
    for y in (772, 754, 736):
        pen.limb(BROWN, 14, 272, y, 362, y - 8)
        pen.oval(WOOD, 364, y - 8, 8)
    campfire(pen.at(790, 940))
    cook = Person(RED, NAVY, TAN)
    cook.draw(pen.at(600, 800, 1.05), (HANGING, (70, -76, 122, -86)))
    pen.limb(WOOD, 6, 722, 702, 776, 782)
    pen.limb(BROWN, 56, 1040, 905, 1200, 905)
    pen.oval(WOOD, 1206, 905, 24, 29)
    player = Person(TEAL, SLATE, style="long")
    player.draw(pen.at(1110, 865, 1, -1), ((-50, -54, -20, -34), (66, -48, 104, -84)), SITTING)
    guitar(pen.at(1100, 835, 1, -1))
    for x, y in ((1010, 690), (965, 660)):
        pen.oval(WHITE, x, y, 9, 7, outline=False)
        pen.line(WHITE, 3.5, x + 8, y, x + 8, y - 34, x + 20, y - 24)
    watcher = Person(PINK, FAIR, style="plait", skirt=True, child=True)
    watcher.draw(pen.at(1310, 690, 0.75), (HANGING, (70, -104, 96, -168)))
    telescope(pen.at(1410, 525))


def tent(pen: Pen) -> None:
    pen.shape("#dd7f2a", -70, -250, 120, -240, 250, -10, 90, 0)
    pen.shape(ORANGE, -220, 0, -70, -250, 90, 0)
    pen.shape("#6b3f25", -130, 0, -70, -190, -6, 0)


def owl(pen: Pen) -> None:
    pen.shape(WOOD, -38, -124, -14, -106, 14, -106, 38, -124, *arc(0, -48, 42, 48, -30, 210))
    pen.oval(CREAM, 0, -32, 22, 26)
    for side in (-1, 1):
        half = pen.at(0, 0, facing=side)
        half.oval(BROWN, 35, -42, 11, 30)
        half.oval(WHITE, 17, -82, 15)
        half.oval(INK, 17, -82, 6)
    pen.shape(ORANGE, -7, -72, 7, -72, 0, -56)


def campfire(pen: Pen) -> None:
    for side in (-1, 1):
        pen.limb(BROWN, 18, -70 * side, 8, 60 * side, -16)
    flame = -50, -10, -62, -60, -34, -44, -22, -100, 0, -64, 24, -104, 36, -46, 62, -64, 50, -10
    pen.shape(ORANGE, *flame)
    pen.at(0, -6, 0.55).shape(YELLOW, *flame, outline=False)
    pen.limb(SLATE, 5, -92, 10, -66, -136, 66, -136, 92, 10)
    pen.shape(SLATE, *arc(0, -160, 62, 68, 0, 180))
    pen.oval(CREAM, 0, -160, 62, 11)
    for x in (4, 32):
        pen.line(WHITE, 5, x, -182, x + 8, -202, x - 4, -224, x + 4, -246)


def guitar(pen: Pen) -> None:
    pen.limb(BROWN, 12, 20, -12, 128, -66)
    pen.limb(WOOD, 18, 128, -66, 146, -75)
    for outline in (True, False):
        pen.oval(YELLOW, -14, 6, 39 + outline, outline=outline)
        pen.oval(YELLOW, 24, -14, 29 + outline, outline=outline)
    pen.oval(INK, 14, -9, 11)
    pen.line(WHITE, 2, -22, 9, 130, -67)
    pen.oval(FAIR, -14, -6, 12)
    pen.oval(FAIR, 96, -50, 12)


def telescope(pen: Pen) -> None:
    for x in (-50, 8, 64):
        pen.limb(WOOD, 6, 0, 10, x, 270)
    pen.limb(SLATE, 11, -72, 48, -30, 20)
    pen.limb(WHITE, 28, -36, 24, 56, -44)
    pen.oval(GLASS, 62, -49, 17, 20)


SCENES = {
    "en-1": farm,
    "en-2": beach,
    "en-3": winter,
    "zh-1": market,
    "zh-2": rainy_day,
    "zh-3": campsite,
}


def render(scene: Callable[[Pen], None]) -> Image.Image:
    image = Image.new("RGB", (WIDTH * SUPERSAMPLING, HEIGHT * SUPERSAMPLING))
    scene(Pen(ImageDraw.Draw(image)))
    return image.reduce(SUPERSAMPLING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=FOLDER)
    folder = parser.parse_args().out
    folder.mkdir(parents=True, exist_ok=True)
    for name, scene in SCENES.items():
        render(scene).save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
