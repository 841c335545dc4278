"""Exports, sent as files."""

from bot.slack.desk import Desk
from bot.slack.files import Upload
from shop.files import exports
from shop.storage.tx import Tx


class SendExport(Upload):
    what: str

    async def content(self, desk: Desk, tx: Tx) -> tuple[str, bytes]:
        # This file is opened with a double click, and Excel knows UTF-8 only by its byte order mark.
        pieces = ["\ufeff".encode(), *[text.encode() async for text in exports.csv_text(desk.store, self.what)]]
        return f"{self.what}-{tx.local.date()}.csv", b"".join(pieces)
