"""Whose fault a row's exception is."""

import re
import socket
import traceback
from dataclasses import dataclass
from typing import Literal

from tracking.core.secrets import scrub

Cause = Literal["program", "service", "metric", "not run"]

# Retrievers use many HTTP and database clients, none of which we import, so their errors are known by name.
_SERVICE_CLASS = re.compile(
    r"Connect(ion)?(Error|Failure|Exception)|Timeout|TimedOut|RateLimit|TooManyRequests|Throttl|Unavailable"
    r"|Authentication|Unauthori[sz]ed|TransportError|NetworkError|ProtocolError|InternalServerError|MaxRetry"
    r"|SSLError|ProxyError|RemoteDisconnected|ResourceExhausted|NoCredentials|ChunkedEncoding"
)
_SERVICE_STATUS = {401, 402, 403, 407, 408, 429, *range(500, 600)}


@dataclass(frozen=True)
class RowError:
    """Why a row has no ordinary score. Only a failure of the program is scored; the others leave it unscored."""

    cause: Cause
    message: str
    traceback: str = ""

    @classmethod
    def of(cls, error: BaseException, *, in_metric: bool = False) -> "RowError":
        cause: Cause = "metric" if in_metric else "service" if _from_service(error, set()) else "program"
        return cls(cause, scrub(f"{type(error).__name__}: {error}"), scrub("".join(traceback.format_exception(error))))

    def __str__(self) -> str:
        return f"{self.cause}: {self.message}"


NOT_RUN = RowError("not run", "the evaluation stopped before this row")


def _from_service(error: BaseException | None, seen: set[int]) -> bool:
    from dspy.utils.exceptions import AdapterParseError, ContextWindowExceededError, LMError

    if error is None or id(error) in seen:
        return False
    seen.add(id(error))
    # The model was reached: the prompt was too long, or the answer was malformed.
    if isinstance(error, ContextWindowExceededError | AdapterParseError):
        return False
    if isinstance(error, LMError | ConnectionError | socket.gaierror) or str(error).startswith("No LM is loaded"):
        return True
    if isinstance(error, ImportError):  # Within a model call, it is the model's client that is missing.
        frames = traceback.walk_tb(error.__traceback__)
        return any(frame.f_globals.get("__name__", "").startswith("dspy.clients") for frame, _ in frames)
    names = [cls.__name__ for cls in type(error).__mro__]
    if any(map(_SERVICE_CLASS.search, names)) or names[0] == "URLError":
        return True
    holders = (error, getattr(error, "response", None))
    statuses = [getattr(holder, name, None) for holder in holders for name in ("status_code", "status", "code")]
    if any(isinstance(status, int) and status in _SERVICE_STATUS for status in statuses):
        return True
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    return any(_from_service(cause, seen) for cause in (error.__cause__, error.__context__, *inner))
