"""The numbers of list items and headings, in digits, letters or Roman numerals."""

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


def numeral(number: int, style: str) -> str:
    """`number` in the style that starts with "1", "a", "A", "i" or "I"."""
    if style.lower() == "a" and 0 < number <= 26:
        return chr(ord(style) + number - 1)
    if style.lower() != "i" or not 0 < number < 4000:
        return str(number)
    letters = ""
    for value, sign in _ROMAN:
        times, number = divmod(number, value)
        letters += sign * times
    return letters.upper() if style == "I" else letters


def number_of(label: str) -> int | None:
    """The value of a number in digits or in Roman numerals."""
    return int(label) if label.isdecimal() else _VALUES.get(label.lower())


_VALUES = {numeral(number, "i"): number for number in range(1, 400)}
