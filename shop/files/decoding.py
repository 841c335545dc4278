"""Bytes to text."""

from bs4 import UnicodeDammit


def decode(data: bytes) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
