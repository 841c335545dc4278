"""The report's picture: the value booked on each day, above how full each mechanic was."""

import io
import math
import unicodedata
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, features

from shop.language import money
from shop.report import Report, Takings, Workload

# Everything is laid out in points and drawn at twice that, to stay sharp on a phone.
SCALE = 2
WIDTH, MARGIN = 800, 36
RIGHT = WIDTH - MARGIN
PLOT_TOP, PLOT_BOTTOM = 150, 330
TEAM_TOP, ROW = 432, 26
MOST_DAY_LABELS = 31

FONT = Path(__file__).with_name("fonts") / "DejaVuSans.ttf"
INK, MUTED, RULE, SHADE, BAR, TEAM_BAR = "#1d2733", "#66727f", "#dde2e7", "#f1f3f5", "#2f6fb3", "#2a9d8f"


def draw(report: Report) -> bytes:
    canvas = _Canvas(TEAM_TOP + ROW * max(len(report.mechanics), 1) + MARGIN // 2)
    canvas.text(MARGIN, 44, _legible(report.shop, "Workshop report"), 24, INK, within=RIGHT - MARGIN)
    canvas.text(MARGIN, 72, report.period, 14)
    _takings(canvas, report)
    _workloads(canvas, report)
    png = io.BytesIO()
    canvas.image.save(png, "PNG")
    return png.getvalue()


class _Canvas:
    def __init__(self, height: int) -> None:
        self.image = Image.new("RGB", (WIDTH * SCALE, height * SCALE), "white")
        self._pen = ImageDraw.Draw(self.image)

    def box(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self._pen.rectangle([round(edge * SCALE) for edge in (left, top, right, bottom)], colour)

    def text(
        self, x: float, y: float, text: str, size: int, colour: str = MUTED, align: str = "l", within: float = WIDTH
    ) -> None:
        """`y` is the line's middle, and `align` is l, m or r."""
        while len(text) > 1 and _width(text, size) > within:
            text = text[:-2] + "…"
        self._pen.text((x * SCALE, y * SCALE), text, colour, _font(size), anchor=f"{align}m")

    def heading(self, y: float, title: str, figure: str) -> None:
        self.text(MARGIN, y, title, 16, INK)
        self.text(RIGHT, y, figure, 14, align="r")


def _takings(canvas: _Canvas, report: Report) -> None:
    def figure(amount: int) -> str:
        whole, _, fraction = money.plain(amount, report.currency).partition(".")
        return f"{int(whole):,}" + (f".{fraction}" if fraction.strip("0") else "")

    count = f"{report.bookings:,} booking{'' if report.bookings == 1 else 's'}"
    total = f"{count}, {figure(report.value)} in all" if report.value else count
    canvas.heading(116, f"Booked each day, in {report.currency}", total if report.bookings else "")
    ticks = _ticks(max(day.value for day in report.days))
    left = MARGIN + max(_width(figure(tick), 12) for tick in ticks) + 8
    step = (RIGHT - left) / len(report.days)

    def height(amount: int) -> float:
        return PLOT_BOTTOM - (PLOT_BOTTOM - PLOT_TOP) * amount / max(ticks[-1], 1)

    for place, day in enumerate(report.days):
        if not day.open:
            canvas.box(left + place * step, PLOT_TOP, left + (place + 1) * step, PLOT_BOTTOM, SHADE)
    for tick in ticks:
        canvas.box(left, height(tick), RIGHT, height(tick) + 0.5, RULE)
        canvas.text(left - 8, height(tick), figure(tick), 12, align="r")
    values_fit = all(_width(figure(day.value), 12) < step - 4 for day in report.days)
    for place, day in enumerate(report.days):
        middle, half = left + (place + 0.5) * step, min(step * 0.34, 32)
        if day.value:
            canvas.box(middle - half, height(day.value), middle + half, PLOT_BOTTOM, BAR)
        if values_fit and day.value:
            canvas.text(middle, height(day.value) - 10, figure(day.value), 12, INK, "m")
        elif not day.open and not day.value and _width("Closed", 12) < step - 4:
            canvas.text(middle, PLOT_BOTTOM - 12, "Closed", 12, align="m")
        if place % math.ceil(len(report.days) / MOST_DAY_LABELS) == 0:
            above, below = _day_label(day, len(report.days))
            canvas.text(middle, PLOT_BOTTOM + 14, above, 12, INK, "m")
            canvas.text(middle, PLOT_BOTTOM + 30, below, 10, align="m")
    if not report.bookings:
        canvas.text((left + RIGHT) / 2, (PLOT_TOP + PLOT_BOTTOM) / 2, "No bookings in this period", 16, align="m")


def _day_label(takings: Takings, days: int) -> tuple[str, str]:
    day = takings.day
    if days <= 14:
        return f"{day:%a}", f"{day.day} {day:%b}"
    return str(day.day), f"{day:%a}"[:2] if days <= MOST_DAY_LABELS else f"{day:%b}"


def _ticks(highest: int) -> range:
    """Up to six round amounts, from zero to at least the highest."""
    magnitude = 10 ** len(str(highest // 50)) // 10
    step = next(size for times in (1, 2, 5, 10, 20, 50, 100) if 5 * (size := times * magnitude) >= highest)
    return range(0, highest + step, step)


def _workloads(canvas: _Canvas, report: Report) -> None:
    overall = report.workshop.share
    canvas.heading(TEAM_TOP - 30, "How full each mechanic was", "" if overall is None else f"{overall:.0%} overall")
    if not report.mechanics:
        canvas.text(MARGIN, TEAM_TOP, "The shop has no mechanics yet", 14)
        return
    # The card lists the mechanics under the same numbers.
    names = [_legible(each.name, f"Mechanic {place}") for place, each in enumerate(report.mechanics, 1)]
    if any(not _legible(each.name, "") for each in report.mechanics):
        canvas.text(MARGIN, TEAM_TOP + len(names) * ROW, "The report names each mechanic beside their number.", 11)
    column = min(max(_width(name, 13) for name in names), 170)
    left, right = MARGIN + column + 14, RIGHT - 190
    for place, (name, load) in enumerate(zip(names, report.mechanics, strict=True)):
        y = TEAM_TOP + place * ROW
        canvas.text(MARGIN, y, name, 13, INK, within=column)
        canvas.box(left, y - 7, right, y + 7, SHADE)
        if load.share:
            canvas.box(left, y - 7, left + (right - left) * min(load.share, 1), y + 7, TEAM_BAR)
        if load.share is not None:
            canvas.text(right + 46, y, f"{load.share:.0%}", 13, INK, "r")
        canvas.text(RIGHT, y, _hours(load), 12, align="r")


def _hours(load: Workload) -> str:
    booked, working = (
        f"{minutes / 60:,.1f}".removesuffix(".0") for minutes in (load.booked_minutes, load.working_minutes)
    )
    if load.working_minutes:
        return f"{booked} of {working} h"
    return f"{booked} h booked" if load.booked_minutes else "Not working"


def _legible(name: str, otherwise: str) -> str:
    """Emoji are left out. A name in a script that the font lacks, such as Chinese or Thai, is not attempted."""
    letters = unicodedata.normalize("NFC", " ".join(name.split()))
    if any(letter.isalnum() and not _can_draw(letter) for letter in letters):
        return otherwise
    return "".join(filter(_can_draw, letters)).strip() or otherwise


def _can_draw(letter: str) -> bool:
    # Without the system's FriBiDi, Pillow would draw Hebrew and Arabic backwards.
    if unicodedata.bidirectional(letter) in ("R", "AL") and not features.check("raqm"):
        return False
    # A font draws all that it lacks as one and the same box.
    return bytes(_font(12).getmask(letter)) != bytes(_font(12).getmask("\uffff"))


def _width(text: str, size: int) -> float:
    return _font(size).getlength(text) / SCALE


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT, size * SCALE)
