"""A panel as one HTML file, which needs no kernel and no network."""

from pathlib import Path

from sbc_lab.common.storage import StrPath
from sbc_lab.files.html_page import save_html
from sbc_lab.widgets.shared.modules import embedded, loader, stylesheet

# The browser lets the page reach nothing outside itself.
_POLICY = "default-src 'unsafe-inline' 'unsafe-eval' blob: data:"


def write_page(path: StrPath, *, title: str, script: str, style: str, data: object) -> Path:
    """The default export of the file `script` is called with the panel's element and `data`."""
    body = f"""\
<noscript><p>This page needs JavaScript. In JupyterLab, click <b>Trust HTML</b> above it, or open
the file in a browser tab of its own.</p></noscript>
<main class="sbc-panel"></main>
<script type="application/json" id="data">{embedded(data)}</script>
<script type="module">{loader(script)}
entry(document.querySelector("main"), JSON.parse(document.getElementById("data").textContent));
</script>"""
    return save_html(
        path,
        what="a page of sbc-lab",
        mark="sbc-page",
        policy=_POLICY,
        title=title,
        style=stylesheet("shared/panel.css", style),
        body=body,
    )
