"""Journals of the model calls of optimizations and of searches' trials, on this machine."""

import contextlib
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from tracking.core.errors import ConfigError, StoreError
from tracking.core.replay import Replay
from tracking.core.secrets import WITHHELD
from tracking.core.values import Json, digest
from tracking.store.experiment import Experiment
from tracking.store.local import Journal, line, names_in, read_lines, write_whole

_OPEN, _ENDED = ".calls", ".ended"
_DAYS = {_OPEN: 30, _ENDED: 7}


@contextlib.contextmanager
def journaled_calls(experiment: Experiment, identity: Mapping[str, Json], *, resume: bool) -> Iterator[None]:
    """Keep the answers to the model calls in this block. With `resume`, first use those of the last attempt.

    `identity` names what must not have changed, such as the program and the data. A block that raises is unfinished.
    """
    parts = {name: digest(value) for name, value in identity.items()}
    key, folder = digest(parts)[:32], experiment.registry.folder / "calls" / str(int(experiment.id))
    with _on_disk(folder):
        earlier = _journals(folder)
        last = _to_resume(earlier, key, parts) if resume else None
        path = folder / f"{time.time_ns():020d}-{key}{_OPEN}"
        if last:
            last.rename(path)
        else:
            write_whole(path, line(parts))
    with _replaying(path):
        yield
    with contextlib.suppress(OSError):
        path.rename(path.with_suffix(_ENDED))


@contextlib.contextmanager
def trial_calls(experiment: Experiment, key: str) -> Iterator[None]:
    """The same for a search's trial, whose attempts share `key`. Only an interrupted attempt leaves its answers."""
    folder = experiment.registry.folder / "trial-calls"
    path = folder / f"{key}{_OPEN}"
    with _on_disk(folder):
        if path not in _journals(folder):
            write_whole(path)
    interrupted = False
    try:
        with _replaying(path):
            yield
    except BaseException as error:
        interrupted = not isinstance(error, Exception)
        raise
    finally:
        if not interrupted:
            with contextlib.suppress(OSError):
                path.unlink()


@contextlib.contextmanager
def _replaying(path: Path) -> Iterator[None]:
    with _on_disk(path.parent):
        answers = (answer for answer in read_lines(path) if isinstance(answer, list) and WITHHELD not in str(answer))
        journal = Journal(path)
        replay = Replay(answers, journal.add)
    with contextlib.closing(journal), replay.active():
        yield


@contextlib.contextmanager
def _on_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Could not keep a journal in {folder}: {error.strerror}. Free some space there, or make it writable."
        ) from error


def _journals(folder: Path) -> list[Path]:
    """Newest first. Old ones are deleted."""
    kept = []
    for path in (folder / name for name in reversed(names_in(folder))):
        with contextlib.suppress(OSError, KeyError):
            if time.time() - path.stat().st_mtime > _DAYS[path.suffix] * 86400:
                path.unlink()
            else:
                kept.append(path)
    return kept


def _to_resume(journals: list[Path], key: str, parts: Mapping[str, str]) -> Path | None:
    same = next((path for path in journals if path.stem.endswith(key)), None)
    if same is None and journals and journals[0].suffix == _OPEN:
        before: Json = next(read_lines(journals[0]), {})
        changed = [name for name in parts if before.get(name) != parts[name]]
        raise ConfigError(
            f"The unfinished optimization can't be resumed, because its {' and '.join(changed)} changed. "
            "Undo that, or start afresh without resume."
        )
    return same
