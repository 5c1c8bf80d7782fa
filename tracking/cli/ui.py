"""`tracking ui`: MLflow's UI, on a table of trials."""

import contextlib

import click

from tracking.cli.options import open_tracker, store_options
from tracking.core.documents import printable
from tracking.core.errors import ConfigError


@click.command()
@click.argument("run", required=False)
@click.option("--example", is_flag=True, help="Open a temporary copy of the repository's example store.")
@click.option("--port", type=click.IntRange(1, 65535), help="By default 5000, or any that is free.")
@click.option("--browser/--no-browser", default=True, help="Whether to open a browser.")
@store_options
def ui(
    run: str | None, example: bool, port: int | None, browser: bool, experiment: str | None, uri: str | None
) -> None:
    """Open MLflow's UI on the newest trials, best first, or on a run. It serves this machine alone, until Ctrl-C.

    For a store that is already an MLflow server, it only prints and opens the links.
    """
    if example and uri:
        raise ConfigError("--example is a store of its own. Leave out --uri.")
    import webbrowser

    from tracking.core.signals import terminable
    from tracking.reports.browsing import newest_first, pages
    from tracking.store import links, serving
    from tracking.store.connection import Connection

    with contextlib.suppress(KeyboardInterrupt), terminable(), contextlib.ExitStack() as stack:
        uri = stack.enter_context(serving.example_copy()) if example else uri
        connection = Connection(uri, create=False)
        names = [] if experiment or run else newest_first(connection)
        trackers = [open_tracker(name, uri) for name in names] or [open_tracker(experiment, uri, run)]
        found = {tracker.name: pages(tracker.experiment, run) for tracker in trackers}
        address = links.server_address(connection.uri)
        if address is None:
            click.echo("Starting MLflow. Ctrl-C stops it.", err=True)
            address = stack.enter_context(serving.serving(connection, serving.choose_port(port)))
        for name, listed in found.items():
            click.echo(printable(name))
            for title, page in listed.items():
                click.echo(printable(f"  {title}\n    {address}/{page}"))
        if browser:
            webbrowser.open(f"{address}/{next(iter(found[trackers[0].name].values()))}")
