"""Self-contained HTML pages. Values are escaped, and a page may load nothing and run only its own script."""

import base64
import hashlib
from importlib.resources import files

import jinja2

from outrider import __version__
from outrider.engine.text import counted, printable
from outrider.sources.files import StrPath, write_atomically
from outrider.sources.outputs import check_page_target

__all__ = ["render_page", "write_page"]


def render_page(template: str, **values: object) -> str:
    """Fill a template that extends `base.html`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("outrider.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["counted"] = counted
    script = (files("outrider.report") / "templates" / "sort.js").read_text(encoding="utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = environment.get_template(template).render(
        values, version=__version__, script=script, script_hash=script_hash
    )
    return printable(page)


def write_page(path: StrPath, page: str) -> None:
    check_page_target(path)
    write_atomically(path, page.encode())
