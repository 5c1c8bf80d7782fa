"""A digest of everything that decides what a metric or a program does."""

from tracking.core.fingerprint.bytecode import names_used
from tracking.core.fingerprint.dspy_parts import is_bookkeeping
from tracking.core.fingerprint.origin import is_user_code
from tracking.core.fingerprint.record import Fingerprint
from tracking.core.fingerprint.scope import referenced
from tracking.core.fingerprint.walk import fingerprint

__all__ = ["Fingerprint", "fingerprint", "is_bookkeeping", "is_user_code", "names_used", "referenced"]
