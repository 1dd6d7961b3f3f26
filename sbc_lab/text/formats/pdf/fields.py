"""What was filled in on a page: the values of a form's fields, and text that was typed on it."""

from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from sbc_lab.text.formats.pdf.characters import pdfium_text
from sbc_lab.text.formats.pdf.lines import Line

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD_FIELD = 1 << 13
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def filled_in(page: pdfium.PdfPage, form: Any) -> Iterator[tuple[str, raw.FS_RECTF]]:
    """Each value and its place. `form` is the document's form environment, if it has one."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        field = raw.FPDFPage_GetAnnot(page, number)
        kind, value = raw.FPDFAnnot_GetSubtype(field), ""
        if kind == raw.FPDF_ANNOT_FREETEXT:
            value = pdfium_text(raw.FPDFAnnot_GetStringValue, field, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            value = _shown(form, field)
        if value and not raw.FPDFAnnot_GetFlags(field) & _UNSEEN:
            raw.FPDFAnnot_GetRect(field, box := raw.FS_RECTF())
            yield value, box
        raw.FPDFPage_CloseAnnot(field)


def _shown(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    if kind in _CHOSEN:  # the value is only a code for the entry, unless it was typed
        options = range(raw.FPDFAnnot_GetOptionCount(form, field))
        if chosen := [n for n in options if raw.FPDFAnnot_IsOptionSelected(form, field, n)]:
            labels = (pdfium_text(raw.FPDFAnnot_GetOptionLabel, form, field, n) for n in chosen)
            return ", ".join(filter(None, labels))
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD:
        return ""
    if raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD_FIELD:
        return ""
    return pdfium_text(raw.FPDFAnnot_GetFormFieldValue, form, field)


def fill_in(lines: list[Line], value: str, box: raw.FS_RECTF) -> None:
    """Put a field's value into the line beside it, or else under the nearest line above."""
    low, high = sorted((box.bottom, box.top))

    def distance(line: Line) -> float:
        middle = (line.top + line.bottom) / 2
        across = max(line.left - box.right, box.left - line.right, 0)
        return float(across / 20 + max(middle - high, 3 * (low - middle), 0))

    if not lines:
        lines.append(Line([value], [box.left], [box.right], high, low, high - low))
        return
    line = min(lines, key=distance)
    beside = low <= (line.top + line.bottom) / 2 <= high
    at = sum(left < box.left for left in line.lefts) if beside else len(line.words)
    edge = line.rights[at - 1] if at else line.left
    line.words.insert(at, value)
    line.lefts.insert(at, edge)
    line.rights.insert(at, edge)
    line.text, line.filled = " ".join(line.words), True
