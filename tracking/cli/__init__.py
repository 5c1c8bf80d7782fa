"""The `tracking` command. Each module here, other than `options`, holds the command of its name."""

import importlib
import pkgutil
import warnings
from typing import Any

import click

from tracking.core.documents import printable
from tracking.core.errors import LeakageError, TrackingError, TrackingWarning

REFUSED, BAD_INPUT = 1, 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.name != "options")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        show = warnings.showwarning

        def show_plainly(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
            if issubclass(category, TrackingWarning):
                click.echo(printable(f"Warning: {message}"), err=True)
            else:
                show(message, category, *place, **more)

        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", TrackingWarning)
                warnings.showwarning = show_plainly
                return super().invoke(ctx)
        except TrackingError as error:
            click.echo(printable(f"Error: {error}"), err=True)
            ctx.exit(REFUSED if isinstance(error, LeakageError) else BAD_INPUT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dspy-tracking")
def main() -> None:
    """Track DSPy evaluations and optimizations in MLflow.

    Exit status: 0 fine; 1 a leak, a refusal or a failed gate; 2 bad input or set-up.
    """
