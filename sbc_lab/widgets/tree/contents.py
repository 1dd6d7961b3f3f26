"""A tree, its nodes and its walks as the plain data that the browser shows."""

from collections.abc import Sequence
from dataclasses import asdict

from sbc_lab.memwalker.search.passage import Passage
from sbc_lab.memwalker.tree.memory_tree import MemoryTree
from sbc_lab.memwalker.walk.result import Step, Walk
from sbc_lab.memwalker.walk.wording import answer_in_words, doubt_in_words, passage_in_words
from sbc_lab.plot.walks.scene import ARROW_NAMES, walk_scene
from sbc_lab.plot.walks.strip import Strip
from sbc_lab.widgets.tree import prose

Data = dict[str, object]

_MOST = 20_000  # characters of one text
_TITLE = 300  # characters of an answer in the heading
_ACTIONS = {
    "descend": "goes down to node {target}",
    "back": "goes back to node {target}",
    "read_on": "reads on",
    "gather": "gathers a passage",
    "link": "follows “{via}” to leaf {target}",
    "hold": "holds an answer and looks further",
    "answer": "answers",
    "guess": "guesses",
    "unreadable": "gives a reply that can’t be read",
}
_DECIDERS = {"reader": "the reader", "evidence": "the search", "rule": "the walk’s own rules"}


class TreeData:
    def __init__(self, tree: MemoryTree) -> None:
        self._tree, self._strip = tree, Strip(tree)

    def tree(self) -> Data:
        """What is the same for every walk."""
        tree, outline = self._tree, self._tree.outline.astype(object)
        rows = outline.where(outline.notna(), None).to_dict("records")
        return {
            "parents": [node.parent for node in tree.nodes],
            "leaves": len(tree.leaves),
            "cuts": [round(cut, 6) for cut in self._strip.cuts],
            "bands": [band._asdict() for band in self._strip.bands],
            "documents": [document.name for document in tree.documents],
            "outline": [row | {"summary": _clipped(row["summary"], 400)} for row in rows],
            "paged": any(document.pages for document in tree.documents),
            "arrowNames": ARROW_NAMES,
        }

    def steps(self, question: str, steps: Sequence[Step], title: str, detail: str) -> Data:
        """A walk that has not begun, is under way, or was stopped."""
        return {
            "question": question,
            "title": title,
            "doubt": "",
            "detail": detail,
            "scene": asdict(walk_scene(self._tree, self._strip, steps)),
            "steps": [self._step(step) for step in steps],
            "passages": [],
            "leads": [],
            "places": [],
        }

    def walk(self, walk: Walk) -> Data:
        scope = f", within “{walk.scope[0].title}”" if walk.scope else ""
        caveat, is_sure = doubt_in_words(walk), walk.answer is not None and not walk.weak
        options = f" ({' | '.join(walk.options)})" if walk.options else ""
        is_overview = walk.kind != "answer" and walk.answer is not None
        title = walk.kind.capitalize() if is_overview else answer_in_words(walk)
        is_cut = is_overview or (len(title) > _TITLE and not walk.quotes)
        places, manner = places_on_pages(walk), walk.manner()
        return {
            "question": walk.question + options,
            "understood": walk.understood * (walk.understood != walk.question),
            "title": _clipped(title, _TITLE),
            "answer": walk.answer if is_cut else "",
            "doubt": "" if is_sure else caveat,
            "detail": f"{caveat} " * is_sure + f"{manner[0].upper()}{manner[1:]}{scope}.",
            "scene": asdict(walk_scene(self._tree, self._strip, walk.trail, walk)),
            "steps": [self._step(step) for step in walk.trail],
            "passages": [self._cited(passage, places) for passage in walk.passages],
            "leads": [self._lead(lead, walk) | self._cited(lead, places) for lead in walk.ranking],
            "places": [
                f"{'Cited' if p in walk.passages else 'Lead'}, {p.page_in_words()}: {self._name(p)}"
                for p in places
            ],
        }

    def node(self, number: int, *, with_text: bool = True) -> Data:
        tree, node = self._tree, self._tree.nodes[number]
        first, last = tree.leaves[node.leaves[0]], tree.leaves[node.leaves[-1]]
        document = tree.documents[first.document]
        page: Data = {"node": number, "summary": _clipped(node.summary, _MOST)}
        if first.document != last.document:
            return page | {"place": f"{document.name} to {tree.documents[last.document].name}"}
        if node.children:
            characters = f"characters {first.start:,} to {last.end:,}"
            return page | {"place": f"{document.name}, {characters}"}
        text = Passage(document, first.start, last.end)
        return page | {"place": text.citation(), "blocks": with_text and prose.blocks(text)}

    def _name(self, passage: Passage) -> str:
        name = [passage.document.name] * (len(self._tree.documents) > 1 or not passage.section)
        return " › ".join([*name, *passage.section[-1:]])

    def _cited(self, passage: Passage, places: list[Passage]) -> Data:
        return {
            "citation": passage.citation(),
            "blocks": prose.in_context(passage),
            "sheet": places.index(passage) if passage in places else None,
        }

    def _lead(self, passage: Passage, walk: Walk) -> Data:
        from_best = passage.part((passage.mark or passage.span)[0], passage.end)
        return {
            "leaf": passage.leaf,
            "place": ", ".join(filter(None, [self._name(passage), passage.page_in_words()])),
            "via": passage.via,
            "text": _clipped(passage_in_words(from_best), 300),
            "cited": any(map(passage.overlaps, walk.passages)),
        }

    def _step(self, step: Step) -> Data:
        facts = [f"Decided by {_DECIDERS[step.by]}"]
        if step.evidence is not None:
            facts.append(f"match score {step.evidence:.1f}")
        if step.prompt_tokens:
            facts.append(f"{step.prompt_tokens:,} tokens read")
        read = []
        if step.start is not None and step.end is not None:
            document = self._tree.documents[self._tree.leaves[step.node].document]
            read = prose.blocks(Passage(document, step.start, step.end))
        texts = ("answer", "reasoning", "memory", "prompt", "reply")
        return {
            "node": step.node,
            "words": step_in_words(step),
            "facts": ", ".join(facts),
            "read": read,
            **{name: _clipped(getattr(step, name), _MOST) for name in texts},
        }


def places_on_pages(walk: Walk) -> list[Passage]:
    """What the Page tab offers: those of the cited passages and the leads that are in a PDF."""
    return [passage for passage in dict.fromkeys(walk.passages + walk.ranking) if passage.page]


def step_in_words(step: Step) -> str:
    action = _ACTIONS[step.action].format(target=step.target, via=step.via)
    if step.action == "back" and step.target is None:
        action = "gives up"
    elif step.action == "back" and step.target == step.node:
        action = "finds no answer"
    elif step.action == "gather" and step.target not in (None, step.node):
        action += f" and goes on to leaf {step.target}"
    return f"Step {step.step}: at {'leaf' if step.kind == 'leaf' else 'node'} {step.node}, {action}"


def _clipped(text: str | None, most: int) -> str:
    text = (text or "").strip()
    return text if len(text) <= most else text[:most].rstrip() + "…"
