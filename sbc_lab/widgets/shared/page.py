"""A panel as one HTML file, which needs no kernel and no network."""

import html
from pathlib import Path

from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.files.saving import FileKind, saving
from sbc_lab.widgets.shared.modules import embedded, loader, stylesheet

# The browser lets the page reach nothing outside itself.
_POLICY = "default-src 'unsafe-inline' 'unsafe-eval' blob: data:"
_KIND = FileKind("a page of sbc-lab", (".html", ".htm"), rb'<!doctype html>\s<html [^>]*"sbc-page"')


def write_page(path: StrPath, *, title: str, script: str, style: str, data: object) -> Path:
    """The default export of the file `script` is called with the panel's element and `data`."""
    path = as_path(path)
    page = f"""<!doctype html>
<html lang="en" class="sbc-page">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{html.escape(title)}</title>
<style>{stylesheet("shared/panel.css", style)}</style>
</head>
<body>
<noscript><p>This page needs JavaScript. In JupyterLab, click <b>Trust HTML</b> above it, or open
the file in a browser tab of its own.</p></noscript>
<main class="sbc-panel"></main>
<script type="application/json" id="data">{embedded(data)}</script>
<script type="module">{loader(script)}
entry(document.querySelector("main"), JSON.parse(document.getElementById("data").textContent));
</script>
</body>
</html>
"""
    with saving(path, _KIND) as file:
        file.write(page.encode(errors="replace"))
    return path
