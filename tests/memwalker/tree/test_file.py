import json
from pathlib import Path

import pytest

import sbc_lab as lab
from sbc_lab.common.envelope import digest

FIXTURE = Path(__file__).parents[2] / "fixtures" / "tree-v1.json"


def test_a_tree_and_its_pages_survive_a_round_trip(tmp_path):
    text = "A kettle \ud800 sings.\n\nThe café has a telescope.\n\nA mare."
    document = lab.Document("paper", text, pages=(0, text.index("The")))
    tree = lab.MemWalker().build(document, segment_tokens=5)
    tree.save(tmp_path / "tree.json")
    loaded = lab.MemoryTree.load(tmp_path / "tree.json")
    assert loaded == tree
    walk = lab.MemWalker().ask(loaded, "Where is the telescope?")
    assert walk.passages[0].page == 2
    assert "paper, page 2" in repr(walk) and "page 2" in walk._repr_html_()


def test_version_1_opens():
    walk = lab.MemWalker().ask(lab.MemoryTree.load(FIXTURE), "Where is the telescope?")
    assert walk.answer == "The attic holds a broken telescope."


def test_version_2_opens_with_its_sections():
    tree = lab.MemoryTree.load(FIXTURE.with_name("tree-v2.json"))
    assert list(tree.outline["title"]) == ["Harbour", "Berths", "Fuel", "Island"]
    walk = lab.MemWalker().ask(tree, "Where is diesel sold?")
    assert walk.passages[0].section == ("Harbour", "Fuel")


def test_version_3_opens_with_its_fields_and_its_file():
    tree = lab.MemoryTree.load(FIXTURE.with_name("tree-v3.json"))
    passage = lab.MemWalker().ask(tree, "How deep is the channel?").passages[0]
    assert (passage.page, passage.page_label, passage.document.meta) == (2, "v", {"year": 1902})
    assert lab.plot.page(passage).lines


def test_version_1_has_no_sections_whatever_its_text(tmp_path):
    text = "CHAPTER I. Ropes\n\nRopes are in the shed.\n\nCHAPTER II. Oars\n\nOars are in the loft."
    assert lab.Document("notes", text).sections
    record = {"summarizer": "test", "documents": [{"name": "notes", "text": text, "pages": []}]}
    record |= {"leaves": [[0, 0, len(text), 16]], "groups": [], "summaries": ["Gear."]}
    whole = json.loads(FIXTURE.read_bytes()) | {"tree": record, "check": digest(record)}
    (path := tmp_path / "old.json").write_text(json.dumps(whole))
    lab.MemoryTree.load(path).save(path)
    tree = lab.MemoryTree.load(path)
    assert tree.outline.empty and tree.documents[0].sections == ()
    [passage] = lab.MemWalker().ask(tree, "Which loft are the oars in?").passages
    assert passage.section == ()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[:200], "line 1: not a saved tree, or a damaged one"),
        (lambda data: b"\x80\x81\x82\x83", "it is not JSON"),
        (lambda data: b"[1]", "not a saved tree"),
        (lambda data: data.replace(b"kettle", b"nettle"), "checksum"),
        (lambda data: data.replace(b'"version": 1', b'"version": 4'), "version 4, from a newer"),
        (lambda data: data.replace(b'"check"', b'"cheque"'), "lacks 'check'"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, change, message):
    (path := tmp_path / "bad.json").write_bytes(change(FIXTURE.read_bytes()))
    with pytest.raises(lab.InputError, match=rf"bad\.json.*{message}"):
        lab.MemoryTree.load(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda tree: tree["leaves"][1].__setitem__(1, 3),
        lambda tree: tree["leaves"][1].__setitem__(0, 7),
        lambda tree: tree["leaves"][1].pop(),
        lambda tree: tree["groups"][0].reverse(),
        lambda tree: tree["groups"][0].append(12),
        lambda tree: tree["summaries"].pop(),
        lambda tree: tree["documents"][0].update(sections=[["Inside a leaf", 1, 3, 9, 3]]),
        lambda tree: tree["documents"][0].update(sections=[["Past the end", 1, 0, 9999, 0]]),
        lambda tree: tree["summaries"].__setitem__(0, None),
    ],
)
def test_a_right_checksum_does_not_excuse_a_wrong_tree(tmp_path, change):
    whole = json.loads(FIXTURE.read_bytes())
    change(whole["tree"])
    (path := tmp_path / "bad.json").write_text(json.dumps(whole | {"check": digest(whole["tree"])}))
    with pytest.raises(lab.InputError, match="damaged"):
        lab.MemoryTree.load(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(lab.InputError, match=r"none\.json: no such file"):
        lab.MemoryTree.load(tmp_path / "none.json")


@pytest.mark.parametrize(
    ("suffix", "magic"), [("gz", b"\x1f\x8b"), ("bz2", b"BZ"), ("xz", b"\xfd7")]
)
def test_the_names_suffix_chooses_the_compression(tree, tmp_path, suffix, magic):
    tree.save(path := tmp_path / f"tree.json.{suffix}")
    assert path.read_bytes()[:2] == magic and lab.MemoryTree.load(path) == tree
