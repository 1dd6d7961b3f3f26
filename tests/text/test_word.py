"""What a Word document shows beyond its plain runs."""

import pytest

from sbc_lab import LabWarning
from tests.text.files import docx


def run(text, font=""):
    return f'<w:r><w:rPr>{font}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, settings=""):
    runs = content if content.startswith("<") else run(content)
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def item(content, settings="", number=1):
    return paragraph(content, f'<w:numPr><w:numId w:val="{number}"/></w:numPr>{settings}')


def field(data, code):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
        f'<w:r><w:instrText>{code}</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def box(content):
    return f"<w:drawing><x:shape><w:txbxContent>{content}</w:txbxContent></x:shape></w:drawing>"


ENTRIES = '<w:listEntry w:val="Tern"/><w:listEntry w:val="Skua"/>'
TWICE = (
    "<x:AlternateContent><x:Choice>{0}</x:Choice><x:Fallback>{0}</x:Fallback></x:AlternateContent>"
)
STYLES = (
    '<w:style w:type="paragraph" w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="Greek"><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr>'
    '</w:style><w:style w:type="numbering" w:styleId="Steps">'
    '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
)
NUMBERING = (
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"/></w:abstractNum>'
    '<w:abstractNum w:abstractNumId="1"><w:numStyleLink w:val="Steps"/></w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="1"/></w:num>'
)
BODIES = {
    "5 Ω ± 1": paragraph(
        run("5 ") + run("W \uf0b1", '<w:rStyle w:val="Greek"/><w:rFonts w:cs="Arial"/>') + run(" 1")
    ),
    "☐ Yes ☒ No": paragraph(
        field("<w:checkBox/>", "FORMCHECKBOX")
        + run("Yes")
        + field("<w:checkBox><w:checked/></w:checkBox>", "FORMCHECKBOX")
        + run("No")
    ),
    "Skua": paragraph(
        field(f'<w:ddList><w:result w:val="1"/>{ENTRIES}</w:ddList>', "FORMDROPDOWN")
    ),
    "Tern": paragraph(field(f"<w:ddList>{ENTRIES}</w:ddList>", "FORMDROPDOWN")),
    "Mind\n\nthe gap": paragraph(run("Mind") + f"<w:r>{box(paragraph('the gap'))}</w:r>"),
    "1. Row\n\n2. Rest": paragraph(f"<w:r>{TWICE.format(box(item('Row')))}</w:r>") + item("Rest"),
    "1. Ebb\n\n2. Flow": item("Ebb")
    + item(f"<w:moveFrom>{run('Flow')}</w:moveFrom>", "<w:rPr><w:moveFrom/></w:rPr>")
    + item(f"<w:moveTo>{run('Flow')}</w:moveTo>"),
    "1. Out\n\n2. In": item("Out", number=2) + item("In", number=2),
    "港": paragraph(
        f"<w:r><w:ruby><w:rt>{run('みなと')}</w:rt><w:rubyBase>{run('港')}</w:rubyBase></w:ruby></w:r>"
    ),
    "Seen": paragraph(
        run("Not ") + run("Seen", '<w:vanish w:val="0"/>'), '<w:pStyle w:val="Aside"/>'
    ),
    "נמל": paragraph(f"<w:dir>{run('נמל')}</w:dir>"),
}


@pytest.mark.parametrize("text", BODIES)
def test_what_word_shows(read, text):
    assert read("a.docx", docx(BODIES[text], styles=STYLES, numbering=NUMBERING)).text == text


def m(tag, *parts, **signs):
    settings = "".join(f'<m:{name} m:val="{sign}"/>' for name, sign in signs.items())
    inner = "".join(p if p.startswith("<") else f"<m:r><m:t>{p}</m:t></m:r>" for p in parts)
    return f"<m:{tag}><m:{tag}Pr>{settings}</m:{tag}Pr>{inner}</m:{tag}>"


FORMULAS = {
    "2(a+b)^n x": ("2", m("sSup", m("e", m("d", m("e", "a+b"))), m("sup", "n")), "x"),
    "[0,1)": (m("d", m("e", "0"), m("e", "1"), begChr="[", sepChr=","),),
    "∑_(i=1)^n i": (m("nary", m("sub", "i=1"), m("sup", "n"), m("e", "i"), chr="∑"),),
    "(x)^(1/3)": (m("rad", m("deg", "3"), m("e", "x")),),
    "2 sin x": ("2", m("func", m("fName", "sin"), m("e", "x"))),
    "1/(a+b) c": (m("f", m("num", "1"), m("den", "a+b")), "c"),
    "1, 2; 3, 4": (m("m", m("mr", m("e", "1"), m("e", "2")), m("mr", m("e", "3"), m("e", "4"))),),
}


@pytest.mark.parametrize("text", FORMULAS)
def test_formulas(read, text):
    assert read("a.docx", docx(paragraph(m("oMath", *FORMULAS[text])))).text == text


def test_a_clause_is_no_heading(read):
    clauses = ["The owner shall pay the dues in May.", "Late dues are doubled."]
    body = paragraph("Dues.", '<w:pStyle w:val="Heading1"/>')
    body += paragraph(clauses[0], '<w:pStyle w:val="Heading2"/>') * 2
    body += paragraph(clauses[1], '<w:pStyle w:val="Heading2"/>')
    assert [section.title for section in read("a.docx", docx(body)).sections] == ["Dues."]


def test_a_diagram_is_read_in_its_order(read):
    points = "".join(f'<pt modelId="{t}"><t><p><t>{t}</t></p></t></pt>' for t in ("Moor", "Slow"))
    links = '<cxn srcId="0" destId="Moor" srcOrd="1"/><cxn srcId="0" destId="Slow" srcOrd="0"/>'
    points += '<pt modelId="0" type="doc"/>'
    model = f'<m xmlns="d"><ptLst>{points}</ptLst><cxnLst>{links}</cxnLst></m>'
    body = paragraph('<w:r><w:drawing><x:relIds r:dm="d.xml"/></w:drawing></w:r>')
    assert read("a.docx", docx(body, {"d.xml": model})).text == "Slow\n\nMoor"


EMBEDDED = {
    "a.html": "<p>Slack water.",
    "a.txt": "Slack water.",
    "a.mht": "MIME-Version: 1.0\nContent-Type: text/html\n"
    "Content-Transfer-Encoding: quoted-printable\n\n<p>Slack wa=\nter.",
    "a.docx": docx(paragraph("Slack water.")),
}


@pytest.mark.parametrize("name", EMBEDDED)
def test_an_embedded_file(read, name):
    body = paragraph("Ebb.") + f'<w:altChunk r:id="{name}"/>' + paragraph("Flow.")
    assert read("a.docx", docx(body, EMBEDDED)).text == "Ebb.\n\nSlack water.\n\nFlow."


@pytest.mark.parametrize(
    ("unread", "message"),
    [
        ('<w:altChunk r:id="a.rtf"/>', r"a\.rtf: left out"),
        (f"<x:novelty>{paragraph('Flow.')}</x:novelty>", "left out .*novelty.*Flow"),
        (paragraph('<w:r><w:sym w:font="Knots" w:char="F041"/></w:r>'), "symbol.*Knots"),
    ],
)
def test_what_is_not_read_is_reported(read, unread, message):
    with pytest.warns(LabWarning, match=message):
        document = read("a.docx", docx(paragraph("Ebb.") + unread, {"a.rtf": r"{\rtf1 Flow.}"}))
    assert document.text == "Ebb."
