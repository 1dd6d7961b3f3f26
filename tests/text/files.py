"""Small files for the readers' tests."""

import io
import zipfile

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(body, linked=None, **parts):
    """A Word document with this XML as its body. `parts` are such as styles and numbering.

    `linked` has the content of other parts, by a name that is also the body's id for each.
    """
    linked = linked or {}
    links = "".join(f'<Relationship Id="{name}" Target="{name}" Type="x"/>' for name in linked)
    members = {f"word/{name}": content for name, content in linked.items()}
    members["word/_rels/document.xml.rels"] = f"<Relationships>{links}</Relationships>"
    spaces = f'xmlns:w="{WORD}" xmlns:m="m" xmlns:r="r" xmlns:x="x"'
    parts["document"] = f"<w:body>{body}</w:body>"
    return zipped(
        **{
            f"word/{name}.xml": f"<w:{name} {spaces}>{xml}</w:{name}>"
            for name, xml in parts.items()
        },
        **members,
    )


def epub(*pages, navigation="", **members):
    """A book of these pages. They are stored in the reverse of their order."""
    numbers = range(len(pages))
    items = "".join(f'<item id="p{n}" href="page%20{n}.xhtml"/>' for n in reversed(numbers))
    items += '<item id="nav" href="nav.xhtml" properties="nav"/>'
    spine = "".join(f'<itemref idref="p{n}"/>' for n in numbers)
    index = f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>"
    return zipped(
        **{
            "META-INF/container.xml": '<container><rootfile full-path="b/i.opf"/></container>',
            "b/i.opf": index,
            "b/nav.xhtml": f"<nav>{navigation}</nav>",
            **{f"b/page {n}.xhtml": f"<html><title/>{pages[n]}</html>" for n in reversed(numbers)},
            **members,
        }
    )


def drawn(text, x=72, y=700, size=10, font="F"):
    """PDF's operators for lines of text. Font "B" is bold, "C" monospaced, "R" Chinese radicals."""
    lines = (line.replace("(", r"\(").replace(")", r"\)") for line in text.split("\n"))
    shown = " ".join(f"({line}) Tj T*" for line in lines)
    return f"BT /{font} {size} Tf {1.2 * size} TL {x} {y} Td {shown} ET\n".encode("cp1252")


def pdf(*pages, catalog=b"", page_keys=b""):
    """A PDF with a page for each text, or for bytes of operators. None is only a picture."""
    font = b"<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>"
    radicals = b"<< /Subtype /Type1 /Encoding << /Differences [97 /uni2F24 /uni2EC4] >> >>"
    faces = font % b"Helvetica-Bold", font % b"Courier", radicals
    fonts = b"/Font << /F 3 0 R /B %s /C %s /R %s >> /XObject << /I 4 0 R >>" % faces
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R %s >>" % catalog,
        b"<< /Type /Pages /Count %d /Kids [%s] >>"
        % (len(pages), b" ".join(b"%d 0 R" % (5 + 2 * n) for n in range(len(pages)))),
        font % b"Helvetica",
        b"<< /Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8 "
        b"/Length 1 >>\nstream\n\x80\nendstream",
    ]
    for page in pages:
        if page is None:
            resources, content = b"/XObject << /I 4 0 R >>", b"/I Do"
        else:
            resources, content = fonts, page if isinstance(page, bytes) else drawn(page)
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << %s >> "
            b"/Contents %d 0 R %s >>" % (resources, len(objects) + 2, page_keys),
            b"<< /Length %d >>\nstream\n%s\nendstream" % (len(content), content),
        ]
    data, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, len(data))
    return data + b"xref\n0 %d\n" % size + table + trailer
