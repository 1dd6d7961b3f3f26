import gc
import io

import pytest
from pypdf import PdfWriter

from sbc_lab import InputError, LabWarning
from sbc_lab.text.document import page_at
from tests.text.files import drawn, pdf

PROSE = (
    "The tide came in over the flats that evening, and the boats\nswung round on their moorings."
)
JOINED = PROSE.replace("\n", " ")


def outline(document):
    return [(s.level, s.title, page_at(document, s.start)) for s in document.sections]


def table(rows, places=(72, 250, 330)):
    return b"".join(
        drawn(cell, x, 700 - 14 * n)
        for n, row in enumerate(rows)
        for cell, x in zip(row, places, strict=True)
    )


def saved(writer):
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def test_pages(read):
    with pytest.warns(LabWarning, match="no text.* page 3$"):
        document = read("a.pdf", pdf("first", "", None, "fourth", ""))
    assert [page_at(document, document.text.index(word)) for word in ("first", "fourth")] == [1, 4]
    assert len(document.pages) == 5


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("an exam-\nple of the har-\nbour", "an example of the harbour"),
        ("a deep-\nsea boat, or deep-sea", "a deep-sea boat, or deep-sea"),
        (
            "a well-\nfound, full-\ntime, state-\nowned boat",
            "a well-found, full-time, state-owned boat",
        ),
        ("two- and three-\nor four-masted", "two- and three- or four-masted"),
        ("the col-\nor of an ex-\nample, high-\ner up", "the color of an example, higher up"),
        ("in-\nand outbound, in-\nto port", "in- and outbound, into port"),
        ("an up-\nto-date X-\nray of a man-of-\nwar", "an up-to-date X-ray of a man-of-war"),
        ("the Anglo-\nDutch war of 1652-\n1654", "the Anglo-Dutch war of 1652-1654"),
    ],
)
def test_hyphens_at_a_line_end(read, lines, expected):
    assert read("a.pdf", pdf(lines)).text == expected


BODIES = ["The mate stowed the spare an-", "chor under the bench in", "Tern Cottage.", "It rusted."]


@pytest.mark.parametrize(
    "page",
    [
        lambda n, body: drawn(body) + drawn("Harbour Notes", y=760) + drawn(str(n), 300, 40),
        lambda n, body: drawn(f"{n + 6} Harbour Notes", y=760, size=8) + drawn(body),
        lambda n, body: drawn(f"Harbour Notes\n{body}\nPage {n} of 4"),
        lambda n, body: drawn(body) + drawn(f"- {n} -", 300, 40) + drawn("Oars, Inc.", y=28),
    ],
)
def test_sentences_run_on_past_heads_and_page_numbers(read, page):
    document = read("a.pdf", pdf(*(page(n, body) for n, body in enumerate(BODIES, 1))))
    assert document.text == (
        "The mate stowed the spare anchor under the bench in Tern Cottage.\n\nIt rusted."
    )
    words = ("mate", "bench", "Tern", "rusted")
    assert [page_at(document, document.text.index(word)) for word in words] == [1, 2, 3, 4]
    assert document.sections == ()


def test_a_running_head_that_names_its_chapter(read):
    heads = (drawn("Appendix A: Tides", y=760) + drawn(str(n), 500, 760) for n in range(7, 10))
    document = read("a.pdf", pdf(*(head + drawn(PROSE) for head in heads)))
    assert (document.text, document.sections) == ("\n\n".join([JOINED] * 3), ())


def test_pages_that_are_alike_keep_their_text(read):
    pages = [f"Chapter {n}\nBerth {n} is free.\nIt is let by the day." for n in range(1, 6)]
    document = read("a.pdf", pdf(*pages))
    assert document.text.split() == " ".join(pages).split()
    assert outline(document) == [(1, f"Chapter {n}", n) for n in range(1, 6)]


def test_a_footnote_makes_way_for_a_sentence(read):
    first = drawn(f"{PROSE} The oars are kept") + drawn("1 So the log says.", y=60, size=7)
    document = read("a.pdf", pdf(first, "in the loft."))
    assert document.text == f"1 So the log says.\n\n{JOINED} The oars are kept in the loft."


def test_raised_marks(read):
    def raised(before, mark):
        return b"/F 10 Tf 0 Ts (%s) Tj /F 6 Tf 4 Ts (%s) Tj " % (before, mark)

    marks = raised(b"In 1902", b"3") + raised(b", the 4", b"th") + raised(b" quay of 90 m", b"2")
    document = read("a.pdf", pdf(b"BT 72 700 Td %s ET" % (marks + raised(b" fell.", b"12"))))
    assert document.text == "In 1902[3], the 4th quay of 90 m^2 fell.[12]"


def test_accents_drawn_over_letters(read):
    page = b"BT /F 10 Tf 72 700 Td [(M) -111 (\xa8) 444 (uller didn\xb4t see Ren)"
    page += b" -111 (\xb4) 444 (e)] TJ ET"
    assert read("a.pdf", pdf(page)).text == "Müller didn´t see René"


def test_a_filled_form(read):
    field = b"<< /Subtype /Widget /FT /Tx /T (a) /V (Skua) /Rect [130 697 200 711] >>"
    form = pdf(
        "Boat:\nOwner:", catalog=b"/AcroForm << /Fields [] >>", page_keys=b"/Annots [%s]" % field
    )
    assert read("a.pdf", form).text == "Boat: Skua\n\nOwner:"


ROWS = [
    ("", "2020", "2021"),
    ("Mooring fees . . . . . . . .", "$ 1,200", "$ 1,350"),
    ("Fuel", "", "(40)"),
]


@pytest.mark.parametrize("turn", [b"", b"0 1 -1 0 780 0 cm ", b"0 -1 1 0 -200 780 cm "])
def test_a_table_keeps_its_header_and_its_empty_cells(read, turn):
    page = turn + drawn(PROSE)
    for number, row in enumerate(ROWS):
        page += b"".join(
            drawn(c, x, 660 - 14 * number) for c, x in zip(row, (72, 250, 330), strict=True)
        )
    assert read("a.pdf", pdf(page)).text == (
        f"{JOINED}\n\n| | 2020 | 2021 |\n| Mooring fees | $1,200 | $1,350 |\n| Fuel | | (40) |"
    )


def test_a_table_with_wrapped_cells(read):
    rows = [
        ("Boat", "Use", "Crew"),
        ("Tern", "Pilots and\nmail", "Two\nmen"),
        ("Skua", "Tug", "Six"),
    ]
    page = b"".join(
        drawn(cell, x, y)
        for row, y in zip(rows, (700, 684, 656), strict=True)
        for cell, x in zip(row, (72, 200, 300), strict=True)
    )
    assert read("a.pdf", pdf(page)).text == (
        "| Boat | Use | Crew |\n| Tern | Pilots and mail | Two men |\n| Skua | Tug | Six |"
    )


def test_a_table_goes_on_over_a_page(read):
    def page(*rows):
        return b"".join(
            drawn(a, y=700 - 14 * n) + drawn(b, 200, 700 - 14 * n) for n, (a, b) in enumerate(rows)
        )

    pages = page(("Boat", "Fee"), ("Tern", "10")), page(("Skua", "20"), ("Gull", "30"))
    document = read("a.pdf", pdf(*pages))
    assert document.text == "| Boat | Fee |\n| Tern | 10 |\n| Skua | 20 |\n| Gull | 30 |"
    assert page_at(document, document.text.index("| Skua")) == 2


def test_list_items(read):
    text = read("a.pdf", pdf("To moor:\n1. Slow down\n2. Throw the\nline\n• Rest")).text
    assert text == "To moor:\n\n1. Slow down\n\n2. Throw the line\n\n• Rest"


def test_two_columns(read):
    page = drawn(f"{PROSE} The oars are\nkept") + drawn(f"in the loft.\n{PROSE}", 350)
    assert "The oars are kept in the loft." in read("a.pdf", pdf(page)).text


@pytest.mark.parametrize("late", [False, True])
def test_sections_by_type(read, late):
    parts = [drawn("Tides", y=740, size=16, font="B"), drawn(PROSE, y=715)]
    parts += [drawn("Neaps", y=670, font="B"), drawn(PROSE, y=655)]
    first = b"".join([*parts[1::2], *parts[::2]] if late else parts)
    document = read(
        "a.pdf", pdf(first, drawn("Winds", y=740, size=16, font="B") + drawn("They blow."))
    )
    assert outline(document) == [(1, "Tides", 1), (2, "Neaps", 1), (1, "Winds", 2)]
    assert document.text.startswith(f"Tides\n\n{JOINED}\n\nNeaps\n\n")


def test_sections_by_bookmarks(read):
    writer = PdfWriter(
        clone_from=io.BytesIO(pdf(f"1 Tides\n{PROSE}\nNeaps\nThey are low.", "Calm."))
    )
    tides = writer.add_outline_item(title="Tides", page_number=0)
    writer.add_outline_item(title="Neaps", page_number=0, parent=tides)
    writer.add_outline_item(title="Winds", page_number=1)
    document = read("a.pdf", saved(writer))
    assert outline(document) == [(1, "Tides", 1), (2, "Neaps", 1), (1, "Winds", 2)]
    assert [document.text[s.start : s.body] for s in document.sections] == ["1 Tides", "Neaps", ""]


def test_a_file_is_locked_only_if_it_needs_a_password(read):
    def encrypted(password):
        writer = PdfWriter(clone_from=io.BytesIO(pdf("Ebb.")))
        writer.encrypt(password, "owner")
        return saved(writer)

    assert read("a.pdf", encrypted("")).text == "Ebb."
    with pytest.raises(InputError, match=r"a\.pdf: the PDF is locked"):
        read("a.pdf", encrypted("word"))


def test_a_note_of_units_is_no_heading(read):
    titles = ("Dollars in millions", "Tides", "Winds")
    pages = [
        drawn(title, y=600 - 40 * n, size=16) + drawn(PROSE, y=570 - 40 * n)
        for n, title in enumerate(titles)
    ]
    assert outline(read("a.pdf", pdf(*pages))) == [(1, "Tides", 2), (1, "Winds", 3)]


def test_a_loosely_set_passage_is_one_paragraph(read):
    lines = [
        "Our founder first went to sea as a boy",
        "and bought his own small boat in",
        "Tern Bay.",
    ]
    loose = [drawn(line, y=400 - 30 * n, size=13) for n, line in enumerate(lines)]
    document = read("a.pdf", pdf(drawn("\n".join([PROSE] * 4)) + loose[0] + loose[1] + loose[2]))
    assert document.text.endswith(" ".join(lines)) and not document.sections


@pytest.mark.parametrize("enabled", [True, False])
def test_the_garbage_collector_is_left_as_it_was(read, enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        assert read("a.pdf", pdf("first")).text == "first"
        assert gc.isenabled() == enabled
        with pytest.raises(InputError, match="damaged"):
            read("b.pdf", b"%PDF-1.4 and no more")
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_a_statement_ends_the_heading_before_it(read):
    notes = drawn("Repairs", y=740, font="B") + drawn(f"{PROSE}\n{PROSE}", y=720)
    for x, size, font in ((152, 8, "B"), (137, 10, "F")):
        statement = drawn("STATEMENT OF HARBOUR DUES", x, 714, size, font) + table(ROWS[1:])
        document = read("a.pdf", pdf(notes, statement))
        assert outline(document) == [(1, "Repairs", 1), (1, "STATEMENT OF HARBOUR DUES", 2)]


def test_a_box_or_a_stray_title_does_not_end_a_section(read):
    titles = [("a. Tides", 11), ("Box 1. Neaps", 14), ("Tables", 11), ("b. Winds", 11)]
    page = b"".join(
        drawn(title, y=740 - 70 * n, size=size, font="B") + drawn(PROSE, y=718 - 70 * n)
        for n, (title, size) in enumerate(titles)
    )
    assert outline(read("a.pdf", pdf(page))) == [
        *((1, "a. Tides", 1), (2, "Tables", 1), (1, "b. Winds", 1))
    ]


def test_a_title_that_goes_on_as_a_running_head(read):
    head = drawn("Harbour Rules", y=760, size=14, font="B")
    document = read("a.pdf", pdf(*[head + drawn(PROSE)] * 4))
    assert document.text == "\n\n".join(["Harbour Rules", *[JOINED] * 4])


CAREER = [f"Mate of the Tern from {year}," for year in range(1990, 1998)]
OFFICERS = [
    ("Name", "Age", "Post", "Career"),
    ("Ann Pilot", "61", "Harbour master and\nChair of the Board", "\n".join(CAREER)),
    ("Bo Mate", "45", "Clerk", "Joined the harbour in\nthe spring of 2004."),
]


@pytest.mark.parametrize("by_line", [True, False])
def test_wrapped_cells_stay_in_their_row(read, by_line):
    parts = [
        (top - 12 * n, x, line)
        for row, top in zip(OFFICERS, (700, 682, 580), strict=True)
        for cell, x in zip(row, (72, 160, 210, 350), strict=True)
        for n, line in enumerate(cell.split("\n"))
    ]
    parts.sort(key=lambda part: -part[0] * by_line)
    text = read("a.pdf", pdf(b"".join(drawn(line, x, y) for y, x, line in parts))).text
    assert text.split("\n") == [f"| {' | '.join(row)} |".replace("\n", " ") for row in OFFICERS]


def test_a_row_that_a_page_cuts_in_two(read):
    first = table([("Boat", "Fee", "Use"), ("Tern", "10", "Takes the pilots out")])
    second = table([("", "", "and the mail"), ("Skua", "20", "Tows"), ("Gull", "30", "Dredges")])
    assert read("a.pdf", pdf(first, second)).text.split("\n")[1:3] == [
        "| Tern | 10 | Takes the pilots out and the mail |",
        "| Skua | 20 | Tows |",
    ]


def test_stretched_prose_and_code_are_no_tables(read):
    page = b"q 28 Tw " + drawn("the tide came\nin over flats") + b"Q 0 Tw " + drawn(PROSE, y=676)
    page += drawn("tide = {\n  high      06:10,\n  low       12:20\n}", y=620, font="C")
    assert read("a.pdf", pdf(page)).text.split("\n\n") == [
        *("the tide came in over flats", JOINED, "tide = {\n  high 06:10,\n  low 12:20\n}")
    ]


def test_radicals_are_the_ordinary_characters(read):
    assert read("a.pdf", pdf(drawn("ab", font="R"))).text == "大西"


LINES = [
    "The tide came in over the flats that evening and",
    "the boats swung round on their moorings while the",
    "pilot walked out along the quay to light the",
    "lamp at the end of the harbour wall, as he",
    "had done on every night for twenty years.",
]


@pytest.mark.parametrize(("x", "step", "apart"), [(40, 1, False), (40, 1, True), (400, 5, True)])
def test_line_numbers_are_left_out(read, x, step, apart):
    parts = [(drawn(line, y=700 - 12 * n), n + 1) for n, line in enumerate(LINES * 3)]
    numbers = [drawn(str(n), x, 712 - 12 * n) * (n % step == 0) for _, n in parts]
    lines = [line for line, _ in parts]
    page = numbers + lines if apart else map(bytes.__add__, numbers, lines)
    assert read("a.pdf", pdf(b"".join(page))).text.split() == " ".join(LINES * 3).split()


def test_numbered_rows_keep_their_numbers(read):
    rows = [(str(n), "the boat that takes the pilots out", "sold") for n in range(1, 7)]
    text = read("a.pdf", pdf(table(rows, (72, 100, 330)))).text
    assert [line.split()[1] for line in text.splitlines() if line] == list("123456")


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize(
    ("initial", "rest", "start"), [("T", "ides turn", "Tides turn"), ("A", "tide", "A tide")]
)
def test_a_drop_cap(read, initial, rest, start, last):
    parts = [drawn(initial, y=688, size=30), drawn(f"{rest} at dusk and\nthe boats", 93)]
    page = b"".join(parts[::-1] if last else parts) + drawn("swing with the tide.", y=676)
    assert read("a.pdf", pdf(page)).text == f"{start} at dusk and the boats swing with the tide."


def test_spaced_letters_are_words_but_a_list_of_letters_is_not(read):
    page = b"4 Tc " + drawn("HIGH TIDE") + b"0 Tc " + drawn("Flags: K C X Q", y=650)
    assert read("a.pdf", pdf(page)).text == "HIGH TIDE\n\nFlags: K C X Q"


def test_what_is_cropped_away_is_not_read(read):
    page = drawn("The ebb.") + drawn("The flow.", 400)
    assert read("a.pdf", pdf(page, page_keys=b"/CropBox [300 0 600 800]")).text == "The flow."


@pytest.mark.parametrize(
    ("annotation", "form"),
    [
        (b"/Widget /FT /Tx /T (a) /V (Skua)", b"/AcroForm << /Fields [] /XFA [] >>"),
        (b"/FreeText /Contents (Skua)", b""),
        (
            b"/Widget /FT /Ch /Ff 131072 /T (a) /V (s) /Opt [[(t) (Tern)] [(s) (Skua)]]",
            b"/AcroForm << /Fields [] >>",
        ),
    ],
)
def test_a_form_shows_what_was_entered(read, caplog, annotation, form):
    keys = b"/Annots [<< /Subtype %s /Rect [130 697 200 711] >>]" % annotation
    assert read("a.pdf", pdf("Boat:", catalog=form, page_keys=keys)).text == "Boat: Skua"
    assert not caplog.records


def test_a_dynamic_form_is_reported(read):
    form = b"/NeedsRendering true /AcroForm << /Fields [] /XFA [] >>"
    with pytest.warns(LabWarning, match="dynamic XFA form"):
        read("a.pdf", pdf("Please wait...", catalog=form))
