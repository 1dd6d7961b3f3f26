"""A formula of Word's on one line, as in B=P(1+r)^n."""

import re
from xml.etree.ElementTree import Element

from sbc_lab.text.formats.markup.word_styles import local, value
from sbc_lab.text.formats.raised import grouped

_SCRIPTS = {"sub": "_", "sup": "^", "lim": "_"}
_END = "\0"  # of a script or a fraction: a space, if a letter or a digit follows


def formula(element: Element) -> str:
    return re.sub(rf"{_END}+(?=\w)", " ", _written(element)).replace(_END, "")


def _written(element: Element) -> str:
    tag = local(element)
    if tag == "t":
        return element.text or ""
    children = [child for child in element if not local(child).endswith("Pr")]
    parts = [_written(child) for child in children]
    named = dict(zip(map(local, children), parts, strict=True))
    text = "".join(parts)

    def sign(name: str, default: str) -> str:
        given = value(element, f"{tag}Pr/{name}")
        return default if given is None else given

    match tag:
        case "sub" | "sup" | "lim" if text:
            return _SCRIPTS[tag] + _grouped(text) + _END
        case "f" if sign("type", "") == "noBar":
            return "; ".join(parts)
        case "f":
            return " " + "/".join(map(_grouped, parts)) + _END
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(parts) + sign("endChr", ")")
        case "nary":
            return sign("chr", "∫") + text
        case "rad" if degree := named.get("deg"):
            return f"({named.get('e', '')})^(1/{_grouped(degree)})"
        case "rad":
            return f"√({text})"
        case "func":
            name, argument = named.get("fName", ""), named.get("e", "")
            return _END + name + _END + argument
        case "acc" | "bar":
            return _grouped(text) + sign("chr", "\u0302" if tag == "acc" else "\u0305")
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(parts)
        case "mr":
            return ", ".join(parts)
    return text


def _grouped(text: str) -> str:
    return grouped(text.strip(f" {_END}"))
