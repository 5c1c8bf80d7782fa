"""`tracking init`: write the quickstart into a folder."""

import shlex
import shutil
from pathlib import Path

import click

from tracking.core.errors import ConfigError


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
def init(folder: Path) -> None:
    """Write the quickstart into a folder."""
    from importlib import metadata

    # The wheel installs experiments/quickstart as shared data, so that the stand-in is no part of the library.
    installed = [Path(str(file.locate())) for file in metadata.files("dspy-tracking") or ()]
    files = [path for path in installed if path.parts[-3:-1] == ("dspy-tracking", "quickstart")]
    if not files:
        raise ConfigError("This installation lacks the quickstart's files. Install dspy-tracking again.")
    if taken := [path.name for path in files if (folder / path.name).exists()]:
        raise ConfigError(f"{folder / taken[0]} exists, and nothing was written. Name another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in files:
            shutil.copyfile(path, folder / path.name)
    except OSError as error:
        raise ConfigError(f"Could not write to {folder}: {error}") from None
    click.echo(f"Wrote {', '.join(sorted(path.name for path in files))}.")
    click.echo(f"Next: tracking run {shlex.quote(str(folder / 'experiment.yaml'))}")
