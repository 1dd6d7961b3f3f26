import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbc_lab import InputError
from sbc_lab.files.encoding import decode, decode_chunks, split_lines, unix_lines

WESTERN = [
    "é",
    "Não há ações sem coração; a IRMÃ está à espera, é só você.",
    "L’été dernier, «\xa0le cœur a été créé\xa0» — dit-il à Noël, où ça ?",
    "„Grüße“, sagte er: die Straße ist schön, größer als früher.",
    "¿Qué pasó? ¡El niño comió mañana, 1º y 2ª!",
    "Það þýðir að við fáum góða súpu.",
    "It’s “only” £5… 20°C, 3×4, ½ price, café™",
]
OTHER = [
    ("Утром мы пошли на реку и долго смотрели на воду.", "cp1251"),
    ("Το πρωί πήγαμε στο ποτάμι.", "cp1253"),
    ("今天早上我们去了河边。", "gbk"),
    ("今朝は川へ行きました。", "shift_jis"),
    ("오늘 아침에 강에 갔습니다.", "euc_kr"),
    ("Mała łódź płynęła wzdłuż brzegu, była piękna.", "cp1250"),
    ("Večer při řece děti zpívaly, měsíc svítil, všichni přátelé mlčeli.", "cp1250"),
    ("Balıkçı sabah ağlarını topladı ve kıyıya döndü.", "cp1254"),
    ("Rybacy wrócili wieczorem, bo wiatr się wzmagał i łodzie nabierały wody.", "cp1250"),
    ("Žvejai grįžo vakare, nes vėjas stiprėjo ir į valtis sėmėsi vanduo.", "cp1257"),
]


@pytest.mark.parametrize("text", WESTERN[1:])
@pytest.mark.parametrize(
    "codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_unicode_encodings(text, codec):
    assert decode(text.encode(codec), "f") == text


@pytest.mark.parametrize("text", WESTERN)
@pytest.mark.filterwarnings("error")
def test_windows_1252(text):
    assert decode(text.encode("cp1252"), "f") == text


def test_utf16_with_no_mark_in_another_script():
    assert decode(OTHER[0][0].encode("utf-16-le"), "f") == OTHER[0][0]


@pytest.mark.parametrize(("text", "codec"), OTHER, ids=[codec for _, codec in OTHER])
def test_windows_encodings_of_other_languages(text, codec):
    assert decode(f"Title\n{text}".encode(codec), "f") == f"Title\n{text}"


@pytest.mark.parametrize("codec", ["utf-8", "cp1251"])
def test_the_first_letter_beyond_ascii_may_come_late(codec):
    parts = ["plain line\n" * 30_000] * 2 + [OTHER[0][0] * 5]
    for chunks in ([part.encode(codec) for part in parts], ["".join(parts).encode(codec)]):
        assert "".join(decode_chunks(chunks, "f")) == "".join(parts)


def test_a_named_or_declared_encoding_outranks_the_guess():
    data = "Zoë".encode("mac_roman")
    assert decode(data, "f", "mac_roman") == "Zoë"
    assert list(decode_chunks([data], "f", declared="mac_roman")) == ["Zoë"]
    assert list(decode_chunks(["Zoë".encode()], "f", declared="mac_roman")) == ["Zoë"]


def test_utf8_that_starts_as_a_binary_format_does():
    assert decode("BMW in München".encode(), "f") == "BMW in München"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            "café\nthé\n".encode() + "né\n".encode("cp1252"),
            "line 3: byte 0xE9 is not UTF-8.*encoding=",
        ),
        (b"a\nb\0\0\0\x01\x02c", "line 2: holds a zero byte"),
        ("a\nb".encode("utf-16")[:-1], "line 2: ends in the middle"),
        (b"\xef\xbb\xbfa\n\xe9 b", "line 2: byte 0xE9 is not UTF-8"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(InputError, match=message):
        decode(data, "f")


@pytest.mark.parametrize("text", ["Fuß” und groß” sind süß.", "“IRMÃ” e “MAÇÃ” são palavras."])
def test_windows_1252_may_look_like_utf8_in_places(text):
    assert decode(text.encode("cp1252"), "f") == text


@pytest.mark.parametrize("name", ["klingon", "hex", 8])
def test_unknown_encoding(name):
    with pytest.raises(InputError, match="encoding must be"):
        decode(b"a", "f", name)


def test_a_byte_order_mark_outranks_the_argument():
    assert decode("é".encode("utf-8-sig"), "f", "latin-1") == "é"


@pytest.mark.parametrize("codec", ["utf-8", "cp1252"])
def test_chunks_may_end_anywhere(codec):
    data = WESTERN[1].encode(codec)
    for cut in range(1, len(data)):
        assert "".join(decode_chunks([data[:cut], data[cut:]], "f")) == WESTERN[1]


@given(st.lists(st.text("a\r\n")))
def test_line_ends(pieces):
    assert "".join(unix_lines(pieces)) == "".join(pieces).replace("\r\n", "\n").replace("\r", "\n")


@given(st.lists(st.text("a\n\u2028")))
def test_lines_are_whole_or_the_first_long_one_is_named(pieces):
    lines = "".join(pieces).split("\n")
    if long := [number for number, line in enumerate(lines, 1) if len(line) > 4]:
        with pytest.raises(InputError, match=f"f, line {long[0]}: .* limit of 4"):
            list(split_lines(pieces, "f", 4))
    else:
        whole = [line + "\n" for line in lines[:-1]] + lines[-1:] * bool(lines[-1])
        assert list(split_lines(pieces, "f", 4)) == whole
