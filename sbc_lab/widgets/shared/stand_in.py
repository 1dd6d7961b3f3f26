"""The output that a saved notebook shows in a panel's place."""

import base64

from sbc_lab.common.display import escape

# A widget reopens from a saved notebook as an error. This hides that error, where the stand-in
# follows it. While the panel is alive, panel.css hides the stand-in instead.
_HIDE_ERROR = (
    ".jp-OutputArea-child:has(+ .jp-OutputArea-child .sbc-stand-in):not(:has(.sbc-panel))"
    "{display:none}"
)
# The cell alone would fail without those before it, and its error would replace the picture.
_ADVICE = "To use the explorer, choose Run All Cells in the Run menu."


def stand_in(png: bytes = b"", caption: str = "") -> dict[str, str]:
    """The panel's last picture, if it has one, and a line that says how to bring it to life."""
    picture = (
        f"<div><b>{escape(caption)}</b></div>"
        f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}" '
        'alt="The explorer’s last picture" style="max-width:100%;max-height:420px"><br>'
    )
    inner = f"<style>{_HIDE_ERROR}</style>{picture if png else ''}<i>{_ADVICE}</i>"
    return {"text/html": f'<div class="sbc-stand-in">{inner}</div>', "text/plain": _ADVICE}
