"""The default way to cut a text into words.

Every character that is no part of a word becomes a space, and the text is split. That costs one
table look-up a byte for ASCII, and one search for each distinct character beyond it.

A saved corpus must cut its queries as it cut its text, so these rules have a version, and the
earlier ones stay. Version 2 reads a letter's other shapes as the letter, lowers Turkish İ to a
plain i, and keeps an emoji of several characters whole. I is lowered to i too, since a Turkish one
cannot be told from an English one. A corpus cut by a subclass of `Tokenizer` keeps its version; a
user's function that calls `Tokenizer()` gets the present one.
"""

import re
import unicodedata
from functools import cache

VERSION = 2

_APOSTROPHES = "'’‘‛ʼ＇´"
_QUOTES = "“”„‟"
_JOINERS = "\u200c\u200d"  # part of the spelling in Persian and the Indic scripts
_ZERO_WIDTH_SPACE = "\u200b"
_ASCII = bytes(range(128))
_SIGNS = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~'

# These run once the separators are spaces. The first starts with a literal, which is found fast.
_OUTER_APOSTROPHE = re.compile(r"'(?:(?![^ '])|(?<![^ ']'))")
_OUTER_JOINERS = re.compile(f"(?<![^ '])[{_JOINERS}]+|(?<![{_JOINERS}])[{_JOINERS}]++(?![^ '])")
_DOTTED_I = re.compile("i\u0307+")  # what Python makes of İ

_EMOJI_STYLE = "\ufe0f"
_PICTURE = f"[\u2190-\u2bff\U0001f000-\U0001faff]{_EMOJI_STYLE}?"
_SKIN_TONE, _REGION_TAG = "[\U0001f3fb-\U0001f3ff]", "[\U000e0020-\U000e007f]"
_FLAG, _KEYCAP = "[\U0001f1e6-\U0001f1ff]{2}", f"[#*0-9]{_EMOJI_STYLE}?\u20e3"
_EMOJI = re.compile(
    f"({_FLAG}|{_KEYCAP}|{_PICTURE}(?:{_SKIN_TONE}|{_REGION_TAG}|\u200d{_PICTURE})+)"
)

# Letters and digits in a shape that a typesetter chose. NFKC gives the plain ones, but it isn't
# used on all of a text, since it would also make 10² into 102.
_OTHER_SHAPE = re.compile(
    "[\u0132\u0133\u017f\u01c4-\u01cc\ufb00-\ufb4f"  # ligatures, the long s, wide Hebrew letters
    "\ufb50-\ufdff\ufe70-\ufefc"  # Arabic presentation forms
    "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f"  # full and half width
    "\u2f00-\u2fd5"  # radicals, which PDFs give for the Chinese characters that they look like
    "\U0001d400-\U0001d7ff]"  # mathematical bold and italic
)
_TATWEEL = "\u0640"  # stretches an Arabic word to fill the line


def cut_words(text: str, lowercase: bool, punctuation: bool, version: int) -> list[str]:
    if text.isascii():
        if not punctuation and "'" not in text:  # most queries, for which each step counts
            return text.encode().translate(_PLAIN_TABLES[lowercase]).decode().split()
        return _split(text, lowercase, punctuation, version)
    words: list[str] = []
    keep_emoji = punctuation and version > 1
    for number, piece in enumerate(_EMOJI.split(text) if keep_emoji else [text]):
        if number % 2:
            words.append(piece.replace(_EMOJI_STYLE, ""))
        else:
            piece = _separate(unicodedata.normalize("NFC", piece), punctuation, version)
            words += _split(piece, lowercase, punctuation, version)
    return words


def _split(text: str, lowercase: bool, punctuation: bool, version: int) -> list[str]:
    """The words of a text in which only ASCII is left to separate."""
    text = text.encode().translate(_ascii_table(lowercase, punctuation)).decode()
    if punctuation:
        for sign in _SIGNS:
            text = text.replace(sign, f" {sign} ")
    plain = text.isascii()
    if not plain and any(joiner in text for joiner in _JOINERS):
        text = _OUTER_JOINERS.sub("", text)
    if "'" in text:
        text = _OUTER_APOSTROPHE.sub(" ' " if punctuation else " ", text)
    if plain:
        return text.split()
    if lowercase:
        text = text.lower() if version == 1 else _DOTTED_I.sub("i", text.lower())
    # Lower-casing, or dropping a soft hyphen, can let an accent compose.
    return unicodedata.normalize("NFC", text).split()


def _separate(text: str, punctuation: bool, version: int) -> str:
    """`text` with each character beyond ASCII replaced by what it stands for."""
    beyond = text.encode(errors="surrogatepass").translate(None, _ASCII)
    present = set(beyond.decode(errors="surrogatepass"))
    changes = {old: new for old in present if (new := _stand_in(old, punctuation, version)) != old}
    if len(changes) > 100:  # one slow pass now costs less than a quick pass for each
        return text.translate({ord(old): new for old, new in changes.items()})
    for old, new in changes.items():
        text = text.replace(old, new)
    return text


@cache
def _stand_in(character: str, punctuation: bool, version: int) -> str:
    if version == 1:
        return _by_category(character, punctuation)
    plain = character
    if _OTHER_SHAPE.match(character):
        plain = unicodedata.normalize("NFKC", character).lstrip()
    return "".join(_by_category(part, punctuation) for part in plain if part != _TATWEEL)


def _by_category(character: str, punctuation: bool) -> str:
    if character in _APOSTROPHES:
        return "'"
    if character in _JOINERS:
        return character
    kind = unicodedata.category(character)
    if character == _ZERO_WIDTH_SPACE or kind[0] == "Z" or kind in ("Cc", "Cs"):
        return " "
    if kind == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return ""  # invisible: soft hyphens, direction marks, the choice of an emoji's style
    if kind[0] in "LMN":
        return character
    if not punctuation:
        return " "
    return '"' if character in _QUOTES else f" {character} "


@cache
def _ascii_table(lowercase: bool, punctuation: bool) -> bytes:
    kept = b"'" + (_SIGNS.encode() if punctuation else b"")
    table = bytes(b if b > 127 or chr(b).isalnum() or b in kept else 32 for b in range(256))
    return table.lower() if lowercase else table


_PLAIN_TABLES = {lowercase: _ascii_table(lowercase, False) for lowercase in (False, True)}
