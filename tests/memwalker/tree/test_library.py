import shutil

import pytest

import sbc_lab as lab
from tests.llm.fakes import Scripted
from tests.memwalker.conftest import HOUSE, LOG, REPORTS, ROOMS, sectioned

WALKER = lab.MemWalker()


def test_a_model_summarises_only_what_is_new():
    model = Scripted(otherwise=lambda prompt: f"Summary {len(model.prompts)} of some words.")
    walker = lab.MemWalker(lab.LLMReader(model, cache=False))
    old = walker.build(HOUSE, segment_tokens=14, max_children=3)
    del model.prompts[:]
    tree = walker.add(old, "The shed holds a rake and a hoe. " * 4)
    assert not any(room in prompt for room in ROOMS for prompt in model.prompts)
    assert any("rake" in prompt for prompt in model.prompts)
    kept = {node.leaves: node.summary for node in tree.nodes}
    assert all(kept[node.leaves] == node.summary for node in old.nodes) and all(kept.values())
    assert [d.name for d in tree.documents] == ["house", "text 2"] and len(old.documents) == 1


def test_an_added_tree_has_the_shape_of_one_built_at_once(tmp_path):
    documents, sizes = [HOUSE, sectioned(LOG), lab.Document("c", "Tar.")], {"segment_tokens": 9}
    WALKER.build(documents[0], max_children=2, **sizes).save(tmp_path / "tree.json")
    tree = WALKER.add(lab.MemoryTree.load(tmp_path / "tree.json"), documents[1:])
    whole = WALKER.build(documents, max_children=2, **sizes)
    assert tree.frame.drop(columns="summary").equals(whole.frame.drop(columns="summary"))
    assert "Odo Brandt" in WALKER.ask(tree, "Who is the keeper of Gull Quay?").answer


def test_a_folder_added_again_brings_only_its_new_files(reports):
    tree = WALKER.add(WALKER.build(REPORTS / "boatyard.pdf"), REPORTS)
    assert tree.documents == reports.documents and WALKER.add(tree, REPORTS) == tree
    with pytest.raises(lab.InputError, match="no text to add"):
        WALKER.add(tree, " ")


def test_a_moved_file_is_found_again_and_a_changed_one_is_said_to_be(tmp_path):
    tree = WALKER.build(shutil.copytree(REPORTS, tmp_path / "here"))
    tree = WALKER.add(tree, (tmp_path / "here").rename(tmp_path / "there"))
    assert len(tree.documents) == 3 and lab.plot.page(WALKER.summarize(tree).passages[0]).images
    shutil.copy(REPORTS / "ferries.pdf", tmp_path / "there" / "cannery.pdf")
    with pytest.warns(lab.LabWarning, match="cannery.pdf has changed"):
        assert len(WALKER.add(tree, tmp_path / "there").documents) == 4


def test_files_of_one_name_are_cited_apart(tmp_path):
    for year in (2022, 2023, 2024):
        (tmp_path / str(year)).mkdir()
        (tmp_path / str(year) / "report.txt").write_text(f"The toll was {year % 100} crowns.")
    one, two, three = (lab.read_documents(path) for path in sorted(tmp_path.glob("*/*")))
    tree = WALKER.add(WALKER.build(one + two), three)
    assert [d.name for d in tree.documents] == [f"{y}/report.txt" for y in (2022, 2023, 2024)]
    twins = [lab.Document(name, text) for name, text in [("a", "x"), ("a", "y"), ("a (2)", "z")]]
    assert [d.name for d in WALKER.build(twins).documents] == ["a", "a (3)", "a (2)"]


def test_a_library_can_be_moved_with_its_files(tmp_path):
    shutil.copytree(REPORTS, tmp_path / "here" / "reports")
    WALKER.build(tmp_path / "here" / "reports").save(tmp_path / "here" / "tree.json")
    assert tmp_path.name not in (tmp_path / "here" / "tree.json").read_text()
    tree = lab.MemoryTree.load((tmp_path / "here").rename(tmp_path / "there") / "tree.json")
    passage = WALKER.ask(tree, "Who commands the Skua?").passages[0]
    assert passage.page_label == "2" and lab.plot.page(passage).images


def test_records_keep_their_fields(tmp_path):
    rows = [{"title": "Tolls", "body": "The toll is seven.", "year": 1902}]
    WALKER.build(rows, column="body").save(tmp_path / "tree.json")
    assert lab.MemoryTree.load(tmp_path / "tree.json").documents[0].meta["year"] == 1902
