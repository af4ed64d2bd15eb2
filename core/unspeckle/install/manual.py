"""The manual as web pages, which GIMP opens for F1 and the dialogs' Help button."""

import html
import re
from importlib import import_module
from pathlib import Path

from unspeckle_hosts.host import HELP_FOLDER, HELP_ID

# GIMP looks for a folder of the user's language, and then for this one.
_FOLDER = f"{HELP_FOLDER}/en"
_INDEX = f'<gimp-help><help-item id="{HELP_ID}" ref="gimp.html" title="Unspeckle"/></gimp-help>\n'
_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em }
img { max-width: 100% }
pre { overflow-x: auto; padding: 1em; background: #8882 }
table { border-collapse: collapse }
td, th { border: 1px solid #8886; padding: .3em .6em; text-align: left; vertical-align: top }
</style>
"""


def manual_files() -> dict[str, bytes]:
    """The pages, their pictures and GIMP's index of them, by their path in the plug-in's folder."""
    docs = Path(import_module("unspeckle_manual").__path__[0])
    pages = {f"{page.stem}.html": _web_page(page.read_text("utf-8")) for page in docs.glob("*.md")}
    pictures = {f"images/{picture.name}": picture.read_bytes() for picture in docs.glob("images/*.png")}
    return {
        f"{_FOLDER}/{name}": content
        for name, content in {**pages, **pictures, "gimp-help.xml": _INDEX.encode()}.items()
    }


def _web_page(text: str) -> bytes:
    import markdown

    title = html.escape(text.partition("\n")[0].lstrip("# "))
    body = markdown.markdown(text, extensions=["fenced_code", "tables", "toc"])
    body = re.sub(r'(<a href="[\w-]+)\.md', r"\1.html", body)
    return f"{_HEAD}<title>{title}</title>\n{body}\n".encode()
