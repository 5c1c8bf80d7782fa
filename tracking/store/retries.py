"""Giving up on a server within seconds, where MLflow would retry for four minutes.

MLflow takes its retry settings from the environment, which the user's own calls share. So its one function that sends
requests is wrapped, and behaves as before outside `impatient`.
"""

import contextlib
import functools
import logging
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import requests
from mlflow.environment_variables import MLFLOW_HTTP_REQUEST_TIMEOUT
from mlflow.utils import rest_utils

_CONNECT_SECONDS = 4.0
_RETRY_SECONDS = 2.0
_reply_seconds: ContextVar[float | None] = ContextVar("reply_seconds", default=None)


@contextlib.contextmanager
def impatient(seconds: float) -> Iterator[None]:
    """Wait this long for a reply, or as long as an enclosing block says. MLflow's own timeout counts if it is set."""
    _install()
    token = _reply_seconds.set(_reply_seconds.get() or seconds)
    try:
        yield
    finally:
        _reply_seconds.reset(token)


def attempts() -> Iterator[None]:
    """Paces a few quick attempts."""
    deadline = time.monotonic() + _RETRY_SECONDS
    for pause in (0, 0.05, 0.1, 0.2, 0.4):
        if time.monotonic() + pause > deadline:
            return
        if pause:
            time.sleep(pause)
        yield


@functools.cache
def _install() -> None:
    send = rest_utils._get_http_response_with_retries  # type: ignore[attr-defined]

    def request(method: str, url: str, *settings: Any, **options: Any) -> Any:
        if (seconds := _reply_seconds.get()) is None:
            return send(method, url, *settings, **options)
        if not MLFLOW_HTTP_REQUEST_TIMEOUT.is_set():
            options["timeout"] = (_CONNECT_SECONDS, seconds)
        # MLflow says which failures are safe to repeat: a lost reply to "create a run" is not.
        codes, repeatable = settings[3], options.get("retry_read_errors", True)
        for _ in attempts():
            if hasattr(body := options.get("data"), "seek"):
                body.seek(0)  # type: ignore[union-attr]
            try:
                outcome = send(method, url, 0, 0, 0, frozenset(), False, **options)
                if outcome.status_code not in codes:
                    break
            except requests.RequestException as error:
                outcome = error
                if not repeatable:
                    break
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    rest_utils._get_http_response_with_retries = request  # type: ignore[attr-defined]
    # It logs a traceback for each database error, which we report ourselves, once.
    logging.getLogger("mlflow.store.db.utils").addFilter(lambda _: _reply_seconds.get() is None)
