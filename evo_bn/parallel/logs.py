"""Worker processes' log records, handled by the calling process so that each arrives whole."""

import logging
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection


class Relay(logging.Handler):
    """Hands a worker's record to this process's logger of the same name."""

    def emit(self, record: logging.LogRecord) -> None:
        logging.getLogger(record.name).handle(record)


class PipeHandler(QueueHandler):
    """For workers that are not forked, which multiprocessing-logging does not serve."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__(None)  # type: ignore[arg-type]
        self.pipe = pipe

    def enqueue(self, record: logging.LogRecord) -> None:
        self.pipe.send(record)


def logger_levels() -> dict[str, int]:
    return {logger.name: logger.level for logger in _loggers()}


def send_logs_to(handler: logging.Handler, levels: dict[str, int]) -> None:
    """In a worker: make `handler` the only one."""
    for name, level in levels.items():
        logging.getLogger(name).setLevel(level)
    for logger in _loggers():
        logger.handlers, logger.propagate = [], True
    logging.root.addHandler(handler)


def _loggers() -> list[logging.Logger]:
    named = list(logging.root.manager.loggerDict.values())
    return [logging.root, *(logger for logger in named if isinstance(logger, logging.Logger))]
