"""Structured logs that hold ids, never secrets or what anyone wrote."""

import logging
import secrets
import sys
import traceback
from pathlib import Path

import structlog

log: structlog.typing.FilteringBoundLogger = structlog.get_logger()


def configure(level: str) -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_Libraries()], force=True)


def new_reference() -> str:
    """Shown to the customer and logged, so that one leads to the other."""
    return secrets.token_hex(4)


def failure(event: str, error: BaseException, **fields: object) -> str:
    """Logs where an error arose, but not its message, which may quote a customer. Returns a reference."""
    reference = new_reference()
    frames = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    log.error(event, reference=reference, error=type(error).__name__, at=frames[-8:], **fields)
    return reference


class _Libraries(logging.Handler):
    """The SDKs put whole payloads in their messages, so only the line that complained is kept."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else None
        log.warning("library warning", library=record.name, at=f"{record.filename}:{record.lineno}", error=error)
