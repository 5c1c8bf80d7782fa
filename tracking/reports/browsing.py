"""Which pages of MLflow's UI `tracking ui` opens and lists."""

from tracking.baselines.lookup import in_force
from tracking.core.errors import StoreError, warn
from tracking.store import links, saved_views
from tracking.store.connection import Connection
from tracking.store.experiment import Experiment, tracked
from tracking.store.reader import Reader

_MOST_EXPERIMENTS = 5


def newest_first(connection: Connection) -> list[str]:
    """The names of the few tracked experiments with the latest runs."""
    found, reader = tracked(connection), Reader(connection)
    return sorted(
        found, key=lambda name: [run.started for run in reader.outlines([found[name]], limit=1)], reverse=True
    )[:_MOST_EXPERIMENTS]


def pages(experiment: Experiment, run: str | None) -> dict[str, str]:
    """Pages by their titles, after writing the saved views. The first is the one to open."""
    # By its outline, since a run that is still running has a page but no result.
    held = in_force(experiment).get(run or "")
    chosen = run and experiment.reader.outline(held.run_id if held else run, [experiment.id]).run_id
    try:
        views = saved_views.refresh(experiment)
    except StoreError as error:  # Someone who may only read can still look.
        warn(f"The saved views were not brought up to date. {error}")
        views = []
    if chosen:
        tables = {view.name: links.view_page(experiment.id, view.id) for view in views if chosen in view.parents}
        return tables | {f"Run {chosen[:8]}": links.run_page(experiment.id, chosen)}
    latest = [next((view for view in views if view.name.startswith(title)), None) for title in saved_views.TITLES]
    found = {view.name: view.id for view in latest if view}
    found |= {"Baselines": saved_views.BASELINES} if in_force(experiment) else {}
    found["All runs, nested"] = saved_views.EVERYTHING
    return {name: links.view_page(experiment.id, view) for name, view in found.items()}
