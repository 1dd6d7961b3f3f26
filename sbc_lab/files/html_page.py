"""Writing one HTML file that stands alone."""

import html
from pathlib import Path

from sbc_lab.common.storage import StrPath, as_path
from sbc_lab.files.saving import FileKind, saving


def save_html(
    path: StrPath, *, what: str, mark: str, policy: str, title: str, style: str, body: str
) -> Path:
    """`body` is finished HTML, and `policy` says what a browser lets the page run and fetch.

    `mark` is the root's class, by which a page of the same kind is known and may be replaced.
    `what` names that kind in a refusal.
    """
    page = f"""<!doctype html>
<html lang="en" class="{mark}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{html.escape(title)}</title>
<style>{style}</style>
</head>
<body>
{body}
</body>
</html>
"""
    kind = FileKind(what, (".html", ".htm"), rb'<!doctype html>\s<html [^>]*"%b"' % mark.encode())
    with saving(file := as_path(path), kind) as out:
        out.write(page.encode(errors="replace"))
    return file
