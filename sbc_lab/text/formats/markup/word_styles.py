"""What a Word document's styles and lists make of its paragraphs and runs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from sbc_lab.files.package import Package
from sbc_lab.text.formats.numbering import numeral

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_HEADING = re.compile(r"(?i)heading ?([1-9])")


def local(element: Element) -> str:
    """An element's tag without its namespace."""
    return element.tag.rpartition("}")[2]


def value(element: Element | None, path: str, attribute: str = "val") -> str | None:
    """An attribute of the element at `path`, in whichever of Word's namespaces; "" if unset."""
    for step in filter(None, path.split("/")):
        element = None if element is None else element.find(f"{{*}}{step}")
    if element is None:
        return None
    return element.get(f"{element.tag.partition('}')[0]}}}{attribute}", "")


def integer(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,9}", text) else default


class Styles:
    """A document's styles and lists, and how far each list has counted."""

    def __init__(self, package: Package) -> None:
        def by_id(part: str, tag: str, key: str) -> dict[str | None, Element]:
            root = package.xml(part) if part in package.names else Element("")
            return {value(e, "", key): e for e in root.iterfind(f"{{*}}{tag}")}

        self._styles = by_id("word/styles.xml", "style", "styleId")
        self._lists = by_id("word/numbering.xml", "num", "numId")
        self._forms = by_id("word/numbering.xml", "abstractNum", "abstractNumId")
        self._counts: defaultdict[str | None, dict[int, int]] = defaultdict(dict)
        self._fonts: dict[tuple[str | None, str | None], dict[str, str]] = {}
        self._started: set[tuple[str | None, int]] = set()

    def setting(self, paragraph: Element, path: str) -> str | None:
        """A paragraph's own setting, or else that of its style and the styles under that."""
        owners = (paragraph, *self._chain(value(paragraph, "pPr/pStyle")))
        return next((v for owner in owners if (v := value(owner, f"pPr/{path}")) is not None), None)

    def heading_level(self, paragraph: Element) -> int | None:
        """From 1, for a paragraph that has an outline level or one of Word's heading styles."""
        if (level := integer(self.setting(paragraph, "outlineLvl"), 9)) < 9:
            return level + 1
        style = value(paragraph, "pPr/pStyle")
        named = _HEADING.fullmatch(value(self._styles.get(style), "name") or style or "")
        return int(named[1]) if named else None

    def font(self, run: Element, paragraph_style: str | None) -> dict[str, str]:
        """A run's effects and its typeface: its own, its style's, or else its paragraph's."""
        key = paragraph_style, value(run, "rPr/rStyle")
        if key not in self._fonts:
            styles = [*self._chain(key[1]), *self._chain(key[0])]
            self._fonts[key] = {k: v for style in styles[::-1] for k, v in _effects(style)}
        return self._fonts[key] | dict(_effects(run))

    def _chain(self, style: str | None) -> Iterator[Element]:
        for _ in range(10):
            if style is not None and style in self._styles:
                yield self._styles[style]
                style = value(self._styles[style], "basedOn")

    def label(self, paragraph: Element) -> str:
        """The bullet or number that Word shows before a paragraph. Asking counts it."""
        identity = self.setting(paragraph, "numPr/numId")
        if identity not in self._lists:
            return ""
        depth = integer(self.setting(paragraph, "numPr/ilvl"), 0)
        form = value(self._lists[identity], "abstractNumId")
        if linked := value(self._forms.get(form), "numStyleLink"):  # a list style has the levels
            source = value(self._styles.get(linked), "pPr/numPr/numId")
            form = value(self._lists.get(source), "abstractNumId")
        levels = _by_depth(self._forms.get(form), "lvl")
        overrides = _by_depth(self._lists[identity], "lvlOverride")
        for override in overrides.values():
            levels |= _by_depth(override, "lvl")
        if depth not in levels or value(levels[depth], "numFmt") == "bullet":
            return "•"
        counts = self._counts[form]
        counts[depth] = counts.get(depth, integer(value(levels[depth], "start"), 1) - 1) + 1
        if (identity, depth) not in self._started:
            self._started.add((identity, depth))
            counts[depth] = integer(value(overrides.get(depth), "startOverride"), counts[depth])
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]

        def number(match: re.Match[str]) -> str:
            level = levels.get(at := int(match[1]) - 1)
            count = counts.get(at, integer(value(level, "start"), 1))
            return numeral(count, _NUMERALS.get(value(level, "numFmt") or "", "1"))

        pattern = value(levels[depth], "lvlText")
        return re.sub("%([1-9])", number, f"%{depth + 1}." if pattern is None else pattern[:100])


def _effects(owner: Element) -> Iterator[tuple[str, str]]:
    """The settings of a run or a style that can change its text."""
    for effect in owner.iterfind("{*}rPr/*"):
        if (tag := local(effect)) in ("vertAlign", "position", "strike", "dstrike", "vanish"):
            yield tag, value(effect, "") or "on"
        elif tag == "rFonts" and (
            face := value(effect, "", "ascii") or value(effect, "", "asciiTheme")
        ):
            yield "face", face


def _by_depth(parent: Element | None, tag: str) -> dict[int, Element]:
    found = [] if parent is None else parent.findall(f"{{*}}{tag}")[:9]
    return {integer(value(element, "", "ilvl"), 0): element for element in found}
