"""HTML, and the formats that are read by way of it."""

import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sbc_lab import InputError, read_documents
from sbc_lab.files import limits
from sbc_lab.text.formats.markup import read_html
from sbc_lab.text.sections import check_sections, sections_under
from sbc_lab.text.sentences import cells, units
from tests.text.files import docx, epub, write, zipped


def outline(document):
    return [(s.level, s.title, document.text[s.start : s.body]) for s in document.sections]


PAGES = {
    "In 1902<span class='footnote-ref'>4</span>, <span class='note'>12</span>": "In 1902[4], 12",
    "70<font style='position:relative;top:-3pt'>1</font>": "70[1]",
    "No.&nbsp;<a href='p'>7</a>, at 3:<a href='q'>16</a>": "No.\xa07, at 3:16",
    "<span class='sr-only'>00</span>7 <i style='font-size:0'>0</i>8": "7 8",
    "<span class='d-none d-md-inline'>7</span> <b style='font-size:0.8em'>8</b>": "7 8",
    "<style>#k, i.k { display: none }</style><b id='k'>0</b><i class='k'>0</i>7": "7",
    "<span class='MathJax_Preview'>6</span><nobr aria-hidden='true'>6</nobr><math>6</math>": "6",
    "<ol style='list-style-type: upper-roman'><li>Row<li>Rest</ol>": "I. Row\nII. Rest",
    "<b>七</b>\n点": "七点",
    "<table><tr><td><td colspan=3>2020<td colspan=2>Share"
    "<tr><td>Dues<td>$<td>(70<td>)<td>4<td>%<tr><td>Fuel<td colspan=2>55<td><td>9<td></table>": (
        "| | 2020 | Share |\n| Dues | $(70) | 4% |\n| Fuel | 55 | 9 |"
    ),
    "<table><tr><th>Boat<th>Fee<th>Unit<tr><td>Tern<td>4<td>$</table>": (
        "| Boat | Fee | Unit |\n| Tern | 4 | $ |"
    ),
    "In 1902<sup>4</sup> it sank.<sup><a href='#n'>[5]</a></sup>": "In 1902[4] it sank.[5]",
    "In 1902<a href='#n'>4</a>, page <a href='p'>7</a>": "In 1902[4], page 7",
    "In 1902<span style='vertical-align: super'>a</span>": "In 1902[a]",
    "The 2<sup>nd</sup> of 10<sup>6</sup> m<sup>3</sup> of H<sub>2</sub>O": (
        "The 2nd of 10^6 m^3 of H2O"
    ),
    "3<sup>1</sup>/<sub>2</sub> knots": "3 1/2 knots",
    "<del>7</del><ins>6</ins> or <s>4</s>3": "6 or 3",
    "<span hidden>007</span>7 <b style='display: none'>x<b>y</b>z</b>8": "7 8",
    "<style>.key { display: none }</style><span class='a key'>007</span>7": "7",
    "<style>@media print { .k { display: none } }</style><span class='k'>7</span>": "7",
    "<p hidden>no<p>yes": "yes",
    "ves<span class='pagenum'>[Pg 12]</span>sel": "vessel",
    "<math><semantics><msup><mn>2</mn><mn>8</mn></msup><annotation>2^8</annotation></semantics>"
    "</math>": "2^8",
    "<math><mfrac><mn>1</mn><mn>4</mn></mfrac></math>": "1/4",
    "<ol start=3><li><p>Row<ol type=a><li>Pull<li>Rest</ol><li value=9>Stop</ol>": (
        "3. Row\n\n  a. Pull\n  b. Rest\n9. Stop"
    ),
    "<table><tr><th>A<th>B<th>C<tr><td><td>x|y<td><tr><td>1</table>": (
        "| A | B | C |\n| | x¦y | |\n| 1 | | |"
    ),
    "<table><caption>Dues</caption><tr><th rowspan=2>Boat<th colspan=2>Fee<tr><th>Day<th>Week"
    "<tr><td rowspan=2>Tern<td>1<td>5<tr><td colspan=2>free</table>": (
        "[Dues]\n\n| Boat | Fee Day | Fee Week |\n| Tern | 1 | 5 |\n| Tern | free | |"
    ),
    "<table><tr><th>Built<td>1902<tr><th>Sunk<td>1911</table>": (
        "| Built | 1902 |\n\n| Sunk | 1911 |"
    ),
    "<table><tr><td>Menu<td><h1>Tides</h1><p>They turn.</table>": "Menu\n\nTides\n\nThey turn.",
    "<pre><b>if</b> <i>a</i>:\n    <b>go</b></pre>": "if a:\n    go",
    "<div id=a hidden>Dogs</div><b aria-controls=a>Pets</b><p hidden>Error": "Dogs\n\nPets",
    "<div role=tabpanel hidden>Fares</div><div class=error-panel hidden>Error</div>": "Fares",
    "<div class=accordion><h3>Dogs?</h3><div style='display:none'>Yes</div></div>": "Dogs?\n\nYes",
    "<div><img alt=T></div><p>ides turn. <img alt=I> row. <img alt=B>Boats": (
        "Tides turn. I row. Boats"
    ),
    "<input type=checkbox>Yes <input type=radio checked>No <input value=7><input type=hidden "
    "value=8><select><option>Tern<option selected>Skua</select>": "☐ Yes ☒ No 7 Skua",
    "<style>i.k { display: none }</style><b class=k>not</b> so": "not so",
    "<style media=print>.k { display: none }</style><b class=k>not</b> so": "not so",
    "<math><msup><mfenced><mi>1+r</mi></mfenced><mi>n</mi></msup></math>": "(1+r)^n",
    "<font>a " * 3000: " ".join("a" * 3000),
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page[:40])
def test_html(read, page):
    assert read("a.html", page).text == PAGES[page]


def test_html_sections(read):
    document = read(
        "a.html",
        "<nav><h2>Menu</h2></nav><h1>Tides<sup>1</sup></h1><h2>Contents</h2><p>Ebb</p>"
        "<h3>Ebb<a href='#ebb'>¶</a></h3><p>Out.<h2>Chapter 2</h2><h2>Flow</h2><p>In.",
    )
    assert outline(document) == [
        (1, "Tides", "Tides[1]"),
        (2, "Ebb", "Ebb"),
        (2, "Chapter 2 Flow", "Chapter 2\n\nFlow"),
    ]


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [("gb2312", "gbk", "碼頭"), ("windows-31j", "cp932", "港①"), ("ISO-8859-9", "cp1254", "’ı")],
)
def test_a_label_means_what_it_does_on_the_web(read, label, codec, text):
    assert read("a.html", f"<meta charset={label}><p>{text}".encode(codec)).text == text


MARKDOWN = {
    "A List<String>, a Map<K, V> and a <b>Box<Table></b><br>too": (
        "A List<String>, a Map<K, V> and a Box<Table>\ntoo"
    ),
    "In 1911[^a].[^2]\n\n[^a]: Ibid.\n[^2]: Lloyd": "In 1911[a].[2]\n\n[a]: Ibid.\n[2]: Lloyd",
    "Sunk in 1911[1].\n\n[1]: Lloyd": "Sunk in 1911[1].\n\n[1]: Lloyd",
    "4. Row\n5. Rest\n\n- a": "4. Row\n5. Rest\n\n• a",
    "A | B\n-|-\n| | 2": "| A | B |\n| | 2 |",
    "潮水\n来了 and\ngo": "潮水来了 and go",
}


@pytest.mark.parametrize("source", MARKDOWN)
def test_markdown(read, source):
    assert read("a.md", source).text == MARKDOWN[source]


def test_markdown_sections_are_not_in_code(read):
    document = read("a.md", "Tides\n===\n\n```\n# no\n\nx\n```\n\n### *Ebb*\nOut.")
    assert outline(document) == [(1, "Tides", "Tides"), (2, "Ebb", "Ebb")]


WORDS = st.lists(st.sampled_from(["ebb", "Flow.", "7", "|", "é"]), min_size=1).map(" ".join)
BLOCKS = st.one_of(
    st.tuples(st.integers(1, 6), WORDS).map(lambda h: f"<h{h[0]}>{h[1]}</h{h[0]}>"),
    WORDS.map("<p>{}</p>".format),
    st.lists(WORDS).map(lambda items: "<ol><li>" + "<li>".join(items) + "</ol>"),
    st.lists(st.tuples(WORDS | st.just(""), WORDS))
    .map(lambda rows: "<table><tr><th>a<th>b" + "".join(f"<tr><td>{a}<td>{b}" for a, b in rows))
    .map(lambda table: f"{table}</table>"),
)


@settings(suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(BLOCKS, max_size=8))
def test_any_mix_of_headings_lists_and_tables(blocks):
    html = "".join(blocks)
    text, headings, *_ = read_html(html, "a")
    sections = sections_under(headings, len(text))
    check_sections(sections, len(text))
    found = units(text, sections=sections)
    assert "".join(text[unit.start : unit.end] for unit in found) == text
    assert {s.start for s in sections} <= {unit.start for unit in found if unit.kind == "heading"}
    rows = [unit for unit in found if unit.header]
    assert len(rows) == html.count("<tr><td>")
    for row in rows:
        assert cells(text[slice(*row.header)]) == ["a", "b"]
        assert len(cells(text[row.start : row.end])) == 2


def paragraph(text, settings=""):
    runs = text if text.startswith("<") else f"<w:r><w:t>{text}</w:t></w:r>"
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def run(text, setting):
    return f"<w:r><w:rPr>{setting}</w:rPr><w:t>{text}</w:t></w:r>"


def item(text, depth=0):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>')


def test_word(read):
    styles = (
        '<w:style w:type="paragraph" w:styleId="Own">'
        '<w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
    )
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="3"/></w:lvl>'
        '<w:lvl w:ilvl="1"><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="(%2)"/></w:lvl>'
        '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    rows = (
        "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row)
        for row in (("Boat", "Berth"), ("Tern", ""))
    )
    marks = run("1902", "") + run("4", '<w:vertAlign w:val="superscript"/>')
    marks += run("9", "<w:vanish/>") + f"<w:del>{run('8', '')}</w:del>"
    marks += "<m:oMath><m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></m:oMath>"
    body = [
        paragraph("Rules", '<w:pStyle w:val="Heading1"/>'),
        *(item("Slow"), item("Look", 1), paragraph(marks), item("Stop")),
        paragraph("Berths", '<w:pStyle w:val="Own"/>'),
        "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>",
    ]
    document = read("a.docx", docx("".join(body), styles=styles, numbering=numbering))
    assert document.text.split("\n\n") == [
        *("Rules", "3. Slow", "(a) Look", "1902[4] 1/2", "4. Stop", "Berths"),
        "| Boat | Berth |\n| Tern | |",
    ]
    assert outline(document) == [(1, "Rules", "Rules"), (2, "Berths", "Berths")]


def test_word_headings_set_by_hand(read):
    lines = ["A. FEES", "Fees are due in May.", "B. FUEL", "Fuel is sold daily."]
    document = read("a.docx", docx("".join(map(paragraph, lines))))
    assert [section.title for section in document.sections] == ["A. FEES", "B. FUEL"]


def test_epub_follows_its_spine(read):
    document = read("a.epub", epub("<h1>Ebb</h1><p>Out, café.</p>", "<h1>Flow</h1>In."))
    assert document.text == "Ebb\n\nOut, café.\n\nFlow\n\nIn."
    assert outline(document) == [(1, "Ebb", "Ebb"), (1, "Flow", "Flow")]


def test_epub_with_no_headings_has_those_of_its_contents(read):
    links = (
        '<ol><li><a href="page%200.xhtml">1. Ebb</a><ol><li><a href="page%200.xhtml#n">Neaps</a>'
    )
    document = read("a.epub", epub('<p>Ebb</p><p>Out.</p><p id="n">Low.</p>', navigation=links))
    assert outline(document) == [(1, "1. Ebb", "Ebb"), (2, "Neaps", "")]


def test_word_and_epub_in_a_folder_and_compressed(tmp_path):
    write(tmp_path / "a.docx", docx(paragraph("Ebb.")))
    write(tmp_path / "b.epub.gz", gzip.compress(epub("Flow.")))
    assert [document.text for document in read_documents(tmp_path)] == ["Ebb.", "Flow."]


LOCK = '<encryption><CipherReference URI="b/page%200.xhtml"/></encryption>'
REFUSED = {
    "cut.docx": (docx(paragraph("Ebb."))[:-30], "damaged"),
    "torn.docx": (docx("<w:p>"), "damaged"),
    "noise.docx": (b"Ebb.", "damaged"),
    "blank.docx": (docx(""), "holds no text"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "locked"),
    "deep.docx": (docx("<w:p>" * 200 + "</w:p>" * 200), "nested deeper"),
    "large.docx": (docx(paragraph("ebb " * limits.MIB)), "unpacks to more than"),
    "large.epub": (epub("ebb " * limits.MIB), "unpacks to more than"),
    "locked.epub": (epub("Ebb.", **{"META-INF/encryption.xml": LOCK}), "locked"),
    "bare.epub": (zipped(**{"META-INF/container.xml": "<container/>"}), "damaged"),
    "twice.zip": (zipped(a=zipped(b=epub("Ebb."))), "archive inside an archive"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_file_and_the_cause(read, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_FLOOR", limits.MIB)
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(name, content)


def test_a_filing_sets_its_headings_in_tables(read):
    item = "<table><tr><td><b>Item {}.</b><td><b>{}</b></table><p>The company runs two ferries."
    document = read("a.html", item.format(1, "Business") + item.format(2, "Properties"))
    assert [s.title for s in document.sections] == ["Item 1. Business", "Item 2. Properties"]


def test_a_heading_by_its_role(read):
    document = read("a.html", "<h1>Tides</h1><div role='heading' aria-level='3'>Ebb</div>Out.")
    assert outline(document) == [(1, "Tides", "Tides"), (2, "Ebb", "Ebb")]


def test_markdown_keeps_a_product_and_drops_an_anchor(read):
    document = read("a.md", "# Hold {#hold}\n\nIt is 2*6*3 *metres*, or `2*18`.")
    assert document.text == "Hold\n\nIt is 2*6*3 metres, or 2*18."


def test_a_page_in_a_seven_bit_encoding(read):
    assert read("a.html", "<meta charset=iso-2022-jp>港".encode("iso2022_jp")).text == "港"


def word_run(text, font=""):
    return f'<w:r><w:rPr>{font}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        (word_run("4", '<w:rStyle w:val="Note"/>') + word_run(" "), "1902[4] 7"),
        (word_run("4", '<w:position w:val="8"/>') + word_run(" "), "1902[4] 7"),
        (word_run(" ") + word_run("8", "<w:dstrike/>"), "1902 7"),
        (word_run(" ") + word_run("8", '<w:strike w:val="0"/>'), "1902 87"),
        (word_run(" ") + word_run("00", '<w:rStyle w:val="Key"/>'), "1902 7"),
        ('<w:r><w:br w:type="page"/></w:r>', "1902\n7"),
        ("<w:r><w:cr/></w:r>", "1902\n7"),
        (f'<w:fldSimple w:instr="SEQ">{word_run(" 3 ")}</w:fldSimple>', "1902 3 7"),
    ],
)
def test_word_makes_no_number_that_the_page_lacks(read, between, expected):
    style = '<w:style w:type="character" w:styleId="{}"><w:rPr>{}</w:rPr></w:style>'
    styles = style.format("Note", '<w:vertAlign w:val="superscript"/>')
    styles += style.format("Key", "<w:vanish/>")
    body = f"<w:p>{word_run('1902')}{between}{word_run('7')}</w:p>"
    assert read("a.docx", docx(body, styles=styles)).text == expected


def test_a_word_table_with_merged_and_skipped_cells(read):
    def cell(text, settings=""):
        return f"<w:tc><w:tcPr>{settings}</w:tcPr><w:p>{word_run(text)}</w:p></w:tc>"

    rows = [
        cell("Boat", '<w:vMerge w:val="restart"/>') + cell("Fare", '<w:gridSpan w:val="2"/>'),
        cell("", "<w:vMerge/>") + cell("Adult") + cell("Child"),
        '<w:trPr><w:gridBefore w:val="1"/></w:trPr>' + cell("4") + cell("2"),
    ]
    table = "".join(f"<w:tr>{row}</w:tr>" for row in rows)
    text = read("a.docx", docx(f"<w:tbl>{table}</w:tbl>")).text
    assert text == "| Boat | Fare Adult | Fare Child |\n| | 4 | 2 |"


def test_a_title_page_does_not_hide_a_books_table_of_contents(read):
    titles = ["Ebb", "Flow", "Fog"]
    links = "".join(f'<li><a href="page%20{n}.xhtml">{t}</a>' for n, t in enumerate(titles, 1))
    pages = ["<h1>Tides</h1><h2>A tale</h2>", *(f"<p>{title}<p>It came." for title in titles)]
    book = read("a.epub", epub(*pages, navigation=f"<ol>{links}</ol>"))
    assert [section.title for section in book.sections] == titles


def test_an_ornament_is_no_section(read):
    assert outline(read("a.html", "<h2>Ebb</h2>Out.<h2>* * *</h2>In.")) == [(1, "Ebb", "Ebb")]


def test_a_web_page_is_its_content(tmp_path):
    page = """<body class="has-nav"><a class="skip-link" href="#m">Skip</a>
    <div id="cookie-bar">We use cookies. <button>Accept</button></div>
    <header><ul class="top-menu"><li><a href="/">Home</a><li><a href="/f">Fares</a></ul>
    <h1>The Quay</h1></header><nav>Up</nav>
    <article><ul class="menu"><li>Soup</ul>
    <p class="cookies">Oat cookies.<footer>By Ann</footer></article>
    <div class="site-footer">All rights reserved.</div>"""
    path = write(tmp_path / "a.html", page)
    assert read_documents(path)[0].text == "The Quay\n\n• Soup\n\nOat cookies.\n\nBy Ann"
    assert "Fares" in read_documents(path, boilerplate=True)[0].text


@pytest.mark.parametrize(
    "part",
    [
        '<section id="consent"><p>Each child gets a cookie. Kept.</p></section>',
        '<main><div class="cookie-warning">These cookies have nuts. Kept.</div></main>',
        '<div class="cookie-recipe"><h2>Oat cookies</h2>Kept.<button>Print</button></div>',
        '<main><ul class="menu"><li><a href="/s">Kept.</a><li><a href="/p">Pie</a></ul></main>',
        '<div class="card">Plan<div class="footer">Kept.</div></div>',
    ],
)
def test_content_that_is_named_like_furniture_stays(read, part):
    assert "Kept." in read("a.html", f"<h1>The Quay</h1>{part}").text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("---\ntitle: 'Ann''s <boat>' # hers\nlayout: x\n---\nOut.", "Ann's <boat>\n\nOut."),
        ('+++ \ntitle = "Ebb"\n+++\n# Ebb\nOut.', "Ebb\n\nOut."),
        ("---\ntitle: >-\n  Ebb and\n  flow\n---\n# Neaps\nOut.", "Ebb and flow\n\nNeaps\n\nOut."),
    ],
)
def test_the_title_in_front_matter(read, source, text):
    assert read("a.md", source).text == text


def test_a_deep_list_is_read_or_refused(read):
    def nested(depth):
        return "".join(f"{'  ' * n}- knot\n" for n in range(depth)) + "\nThe end."

    text = read("a.md", nested(50)).text
    assert text.count("knot") == 50 and text.endswith("\n\nThe end.")
    for source in (nested(51), "> " * 200 + "knot"):
        with pytest.raises(InputError, match=r"a\.md: .* limit of 50 levels"):
            read("a.md", source)


def test_a_books_page_has_only_the_styles_that_it_links(read):
    page = 'It was <span class="k">not </span>so.'
    sheets = {"b/a.css": '@import "b.css";', "b/b.css": "span.k { display: none }"}
    book = epub(page, f'<link rel="stylesheet" href="a.css"/>{page}', **sheets)
    assert read("a.epub", book).text == "It was not so.\n\nIt was so."


def test_a_books_pages_are_xml(read):
    book = epub("<p><![CDATA[1 < 2]]></p>", "<svg><desc>x</desc><text>Ebb</text></svg>")
    assert read("a.epub", book).text == "1 < 2\n\nEbb"


def test_a_books_names_are_utf8_without_the_flag(read):
    index = '<p><manifest><item id="a" href="maré.xhtml"/></manifest><spine><itemref idref="a"/>'
    members = {
        "META-INF/container.xml": '<c><rootfile full-path="i.opf"/></c>',
        "i.opf": f"{index}</spine></p>",
        "marXX.xhtml": "Ebb.",
    }
    assert read("a.epub", zipped(**members).replace(b"marXX", "maré".encode())).text == "Ebb."
