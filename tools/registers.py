"""Made-up registers, for fitting: many entries alike, of which a name or a code picks out one.

The real documents have few of these, and meaning alone cannot tell one such entry from the next.
"""

import random
from collections.abc import Iterator

import sbc_lab as lab
from benchmarks.question_sets import Case

FIRST = "Abel Bea Cyrus Dina Emil Farah Goran Hilda Igor Juno Kofi Lotte Mateo Noor Otto Rosa"
LAST = "Amsel Boateng Costa Dvorak Eriksen Fujita Grady Horvat Iqbal Jansen Kamara Lowe Mendez"
PLACES = "north east south west central harbour"
LAYOUTS = (
    ("| Locker | Member | Branch | Deposit |\n", "| {code} | {name} | {place} | {sum} |\n"),
    ("Members\n\n", "- {name}, {place} branch, locker {code}, deposit ${sum}\n"),
    ("", "{name} of the {place} branch has locker {code}, with a deposit of {sum} euros.\n\n"),
)
QUESTIONS = (
    *("Who has locker {code}?", "What is the deposit for {code}?", "whose is {code}"),
    *("Which branch does {name} go to?", "How much did {name} put down?", "{name}'s locker"),
)


def registers(seed: int = 0) -> Iterator[Case]:
    """A quarter of the questions ask for an entry that was left out."""
    chance = random.Random(seed)
    names = [f"{first} {last}" for first in FIRST.split() for last in LAST.split()]
    for size in (8, 40, 200):
        for head, line in LAYOUTS:
            codes = chance.sample(range(100, 1000), size + 4)
            entries = [
                {"name": name, "code": f"{chance.choice(['', 'L', 'LK-'])}{code}"}
                | {"place": chance.choice(PLACES.split()), "sum": chance.randrange(10, 99)}
                for name, code in zip(chance.sample(names, size + 4), codes, strict=True)
            ]
            text = head + "".join(line.format(**entry) for entry in entries[:size])
            document = lab.Document("register", text)
            for entry in [*chance.choices(entries[:size], k=12), *entries[size:]]:
                question = chance.choice(QUESTIONS).format(**entry)
                start = text.find(own := line.format(**entry).strip())
                places = ((start, start + len(own)),) if start >= 0 else ()
                yield Case(document, chance.choice([question, question.lower()]), places, fit=True)
