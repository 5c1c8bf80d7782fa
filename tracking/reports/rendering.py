"""A report as one HTML file."""

import base64
import functools
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from tracking.core.documents import printable, redacted, to_html
from tracking.reports.charts import MARKS
from tracking.reports.page import Page, finding_details, marked

_FOLDER = Path(__file__).parent


@functools.cache
def _template() -> jinja2.Template:
    def finalize(value: Any) -> Any:
        return printable(redacted(value)) if type(value) is str else value

    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("report.css", "report.js"))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=finalize,
        trim_blocks=True,
        optimized=False,
    )
    environment.filters |= {
        "blocks": lambda blocks: Markup(to_html(blocks)),
        "svg": lambda figure: Markup(redacted(figure.svg())),
        "details": finding_details,
        "marked": marked,
    }
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template(
        "report.html", globals={"style": Markup(style), "script": Markup(script), "digest": digest, "marks": MARKS}
    )


def render(page: Page) -> bytes:
    return _template().render(page=page).encode()
