"""The controls for one kind of file, and the lines that say what is in use."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import ipywidgets as widgets

from sbc_lab.common.display import counted, escape
from sbc_lab.common.errors import LabWarning
from sbc_lab.common.progress import reported_to
from sbc_lab.widgets.shared.panel import error_text, styled
from sbc_lab.widgets.start.own_files import Choice
from sbc_lab.widgets.start.upload import UploadButton
from sbc_lab.widgets.start.wording import in_panel_words

T = TypeVar("T")

_NOTES = 30  # the most that are shown
ENCODINGS = {
    "Automatic": "",
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
    "Western (cp1252)": "cp1252",
    "Western, Mac (mac_roman)": "mac_roman",
    "Western, DOS (cp850)": "cp850",
    "Central European (cp1250)": "cp1250",
    "Central European (iso8859-2)": "iso8859-2",
    "Central European, DOS (cp852)": "cp852",
    "Baltic (cp1257)": "cp1257",
    "Cyrillic (cp1251)": "cp1251",
    "Cyrillic (koi8-r)": "koi8-r",
    "Cyrillic, DOS (cp866)": "cp866",
    "Greek (cp1253)": "cp1253",
    "Turkish (cp1254)": "cp1254",
    "Hebrew (cp1255)": "cp1255",
    "Arabic (cp1256)": "cp1256",
    "Thai (cp874)": "cp874",
    "Vietnamese (cp1258)": "cp1258",
    "Chinese (gb18030)": "gb18030",
    "Chinese (big5)": "big5",
    "Japanese (shift_jis, cp932)": "cp932",
    "Japanese (euc-jp)": "euc-jp",
    "Korean (euc-kr, cp949)": "cp949",
}


def line(text: str, look: str = "") -> str:
    wrapping = "white-space:pre-wrap;overflow-wrap:anywhere"
    return f'<div class="{look}" style="{wrapping}">{escape(text)}</div>'


@contextmanager
def reporting(report: widgets.HTML, doing: str) -> Iterator[list[str]]:
    """Say in `report` that work goes on. Afterwards the list has a line of HTML for each warning,
    and for the failure if there was one, which is not raised."""
    lines: list[str] = []

    def show(bars: str) -> None:
        report.value = line(f"{doing}\n{bars}".strip(), "sbc-soft")

    show("")
    with warnings.catch_warnings(record=True) as caught, reported_to(show):
        warnings.simplefilter("always", LabWarning)
        try:
            yield lines
        except KeyboardInterrupt:
            lines.append(line("Stopped.", "sbc-error"))
        except Exception as error:
            lines.append(line(in_panel_words(error_text(error)), "sbc-error"))
    messages = [str(one.message) for one in caught if one.category is LabWarning]
    if len(messages) > _NOTES:
        messages[_NOTES:] = [f"And {counted(len(messages) - _NOTES, 'more note')}."]
    lines += [line(f"Note: {in_panel_words(message)}", "sbc-small") for message in messages]


class Place(Generic[T]):
    """`content` is what `read` gave for the choice `in_use`. A refused choice changes neither."""

    def __init__(
        self,
        title: str,
        *,
        hint: str,
        several: bool,
        option: widgets.Text | widgets.Dropdown,
        read: Callable[[Choice], T],
        describe: Callable[[T, Choice], str],
    ) -> None:
        self._read, self._describe = read, describe
        self.upload = UploadButton(f"Upload {title.lower()}", several=several)
        self.names = widgets.Text(placeholder=hint, continuous_update=False, tooltip=hint)
        self.encoding = widgets.Dropdown(options=ENCODINGS, description="Encoding")
        self.option = option
        self.in_use, self.refused = self.choice, False
        self.content = read(self.in_use)
        self._report = widgets.HTML(line(describe(self.content, self.in_use)))
        rows = [
            [self.upload, styled(self.names, "sbc-grow")],
            [styled(self.encoding, "sbc-grow"), styled(option, "sbc-grow")],
        ]
        boxes = [styled(widgets.HBox(row), "sbc-row") for row in rows]
        heading, layout = widgets.HTML(f"<b>{title}</b>"), {"flex": "1 1 400px", "min_width": "0"}
        self.box = widgets.VBox([heading, *boxes, self._report], layout=layout)
        styled(self.box, f"sbc-{title.lower()}")

    @property
    def choice(self) -> Choice:
        return Choice(self.names.value.strip(), self.encoding.value, self.option.value.strip())

    def fill_in(self, choice: Choice) -> None:
        self.names.value, self.encoding.value, self.option.value = choice

    def forget_settings(self) -> None:
        """An encoding or a column that was set for the files in use does not hold for new ones."""
        if self.in_use.paths and self.encoding.value == self.in_use.encoding:
            self.encoding.value = ""
        is_column = isinstance(self.option, widgets.Text)
        if self.in_use.paths and is_column and self.choice.option == self.in_use.option:
            self.option.value = ""

    def take(self, choose: Callable[[], Choice]) -> bool:
        """Read what `choose` gives, and say what is now in use. Returns whether that was read."""
        self.refused = True
        with reporting(self._report, "Reading…") as lines:
            choice = choose()
            self.content, self.in_use, self.refused = self._read(choice), choice, False
        using = self._describe(self.content, self.in_use)
        if self.in_use.paths:
            named = f", read as {self.in_use.encoding}" * bool(self.in_use.encoding)
            using = f"{'Still in' if self.refused else 'In'} use: {using}{named}."
        self._report.value = "".join(
            [*lines, line(using)] if self.refused else [line(using), *lines]
        )
        return not self.refused
