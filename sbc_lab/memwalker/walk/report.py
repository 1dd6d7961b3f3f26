"""Answers as one page to hand on.

It has no script and fetches nothing. Of the documents it holds only the cited passages, with the
titles over them.
"""

from collections.abc import Iterable
from pathlib import Path

from sbc_lab.common.display import escape
from sbc_lab.common.storage import StrPath
from sbc_lab.files.html_page import save_html

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { margin: 2em; overflow-wrap: break-word }
section, footer { max-width: 48em; margin-top: 1.6em; break-inside: avoid }
h1 { font-size: 1.5em } h2 { font-size: 1.2em; margin: 0 0 0.3em } p { margin: 0.3em 0 }
table { font-size: 0.9em } a { color: inherit } small, footer { opacity: 0.75 }
blockquote { margin: 0.5em 0; padding-left: 0.8em; border-left: 3px solid #8886 }
mark { background: #f7d32755; color: inherit } :target { outline: 8px solid #f7d32722 }
"""


def write_report(path: StrPath, title: str, body: str, readers: Iterable[str]) -> Path:
    """`body` is finished HTML."""
    names = ", ".join(dict.fromkeys(readers))
    page = f"""<h1>{escape(title)}</h1>
{body}
<footer>Found by sbc-lab with this reader: {escape(names)}. Confidence estimates the chance that
an answer is right, and under 0.5 the answer is called weak. Check what matters at its source.
</footer>"""
    return save_html(
        path,
        what="a report of answers",
        mark="sbc-report",
        policy="default-src 'none'; style-src 'unsafe-inline'",
        title=title,
        style=_STYLE,
        body=page,
    )
