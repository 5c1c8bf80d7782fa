"""Long listings from a server, whose search takes over a millisecond a run, kept on this machine."""

import base64
import contextlib
import json
import time
from collections.abc import Sequence
from pathlib import Path

from tracking.core.values import digest
from tracking.store.connection import Connection
from tracking.store.local import write_whole
from tracking.store.queries import Listed, search

_LEAST = 1000
_FRESH_SECONDS = 3600


def cached_search(connection: Connection, folder: Path, experiments: Sequence[str], where: str) -> list[Listed]:
    """Asks only for the runs that began or ended since last time, and then checks that none has come or gone unseen.

    What is edited on a finished run, such as its name, shows within an hour.
    """
    path = folder / "listings" / f"{digest([sorted(experiments), where])[:32]}.json"
    made, runs = _load(path)
    if runs and time.time() - made < _FRESH_SECONDS:
        before = {run.run_id: run for run in runs}
        running = [run.run_id for run in runs if run.status == "RUNNING"]
        conditions = [f"attributes.start_time >= {runs[0].started}"]
        conditions += [
            "attributes.run_id IN ({})".format(", ".join(map(repr, running[start : start + 100])))
            for start in range(0, len(running), 100)
        ]
        now = {run.run_id: run for run in runs if run.status != "RUNNING" and run.started < runs[0].started}
        for condition in conditions:
            now |= {run.run_id: run for run in search(connection, experiments, f"{where} AND {condition}", None)}
        runs = sorted(now.values(), key=lambda run: (-run.started, run.run_id))
        if runs and _ends_with(connection, experiments, where, runs):
            if now != before:
                _save(path, made, runs)
            return runs
    made, runs = time.time(), list(search(connection, experiments, where, None))
    if len(runs) >= _LEAST:
        _save(path, made, runs)
    return runs


def _ends_with(connection: Connection, experiments: Sequence[str], where: str, runs: Sequence[Listed]) -> bool:
    """Whether the server's list is as long. It has no count, but its page token is an offset."""
    token = base64.b64encode(json.dumps({"offset": len(runs) - 1}).encode()).decode()
    last = connection.client.search_runs(list(experiments), where, max_results=2, page_token=token)
    return [run.info.run_id for run in last] == [runs[-1].run_id]


def _load(path: Path) -> tuple[float, list[Listed]]:
    try:
        made, runs = json.loads(path.read_bytes())
        return made, [Listed(*run) for run in runs]
    except (OSError, ValueError, TypeError):
        return 0, []


def _save(path: Path, made: float, runs: Sequence[Listed]) -> None:
    with contextlib.suppress(OSError):
        write_whole(path, json.dumps([made, runs]).encode())
