"""Reading a file as the desk does."""

from datetime import date

import pytest

from shop.files.reading import FileContext, read
from shop.files.rows import Choices, Unsettled


def contents(data, kind=None, shop="USD", columns=None, **answers):
    choices = Choices(kind=kind, columns=columns or {}, answers=answers)
    context = FileContext(
        name="file", currency=shop, time_zone="America/Chicago", today=date(2027, 1, 1), choices=choices
    )
    return read(context, data.encode() if isinstance(data, str) else data)


def unsettled(data, *arguments, **choices):
    with pytest.raises(Unsettled) as refusal:
        contents(data, *arguments, **choices)
    return refusal.value.findings


def question(data, *arguments, **choices):
    """The topic and the answers of the one question that the file raises."""
    findings = unsettled(data, *arguments, **choices)
    [asked] = findings.questions
    assert findings.faults == []
    return asked.topic, list(asked.options)
