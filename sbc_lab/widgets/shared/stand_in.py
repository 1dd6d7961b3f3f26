"""The output that a saved notebook shows in a panel's place."""

import base64

from sbc_lab.common.display import escape

# A widget reopens from a saved notebook as an error. This hides that error, where the stand-in
# follows it. While the panel is alive, panel.css hides the stand-in instead.
_HIDE_ERROR = (
    ".jp-OutputArea-child:has(+ .jp-OutputArea-child .sbc-stand-in):not(:has(.sbc-panel))"
    "{display:none}"
)
_RUN_THE_CELL = "Run this cell to use the explorer."


def stand_in(png: bytes = b"", caption: str = "") -> dict[str, str]:
    """The panel's last picture, if it has one, and a line that says to run the cell."""
    picture = (
        f"<div><b>{escape(caption)}</b></div>"
        f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}" '
        'alt="The explorer’s last picture" style="max-width:100%;max-height:420px"><br>'
    )
    inner = f"<style>{_HIDE_ERROR}</style>{picture if png else ''}<i>{_RUN_THE_CELL}</i>"
    return {"text/html": f'<div class="sbc-stand-in">{inner}</div>', "text/plain": _RUN_THE_CELL}
