"""How much a file may hold. docs/files.md lists these for owners."""

from shop.errors import Refusal

MEGABYTE = 1024 * 1024

FILE_BYTES = 50 * MEGABYTE
ROWS = 500_000
FAULTS = 1_000
READING_SECONDS = 120

UNPACKED_BYTES = 200 * MEGABYTE
PACKING_RATIO = 100
CELLS = 10_000_000

CALENDAR_BYTES = 2 * MEGABYTE
EVENTS = 5_000
REPEATS = 100_000
CLOSURE_DAYS = 730


def check_size(data: bytes, most: int = FILE_BYTES) -> None:
    if not data:
        raise Refusal("The file is empty.")
    if len(data) > most:
        raise Refusal(f"The file is larger than the limit of {most // MEGABYTE} MB. Split it into smaller files.")


def shortened(text: str, most: int) -> str:
    """One line of at most that length, for text that is only ever displayed."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"
