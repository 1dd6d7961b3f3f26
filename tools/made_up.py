"""Made-up texts for fitting, of three kinds that the real documents have too few of.

In a register, meaning cannot tell one entry from the next, and a name or a code must. In a short
report, a question's year may stand in one place and its subject in another. In a notice, a rule and
its opposite differ by one "not".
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
ITEMS = "income, visitor count, payroll, output, debt, membership, energy use, grant funding"
EVENTS = "The roof was repaired|Our founder retired|A new wing opens|The lease ends|A flood shut us"
VISITORS, ACTS = "Guests Pupils Traders Drivers Tenants", "eat wait park smoke sing sleep"
POSTS = "gardens, research, finance, security, catering, marketing"


def short_reports(seed: int = 0) -> Iterator[Case]:
    """Each answerable question comes with one that misses by a year or by a word."""
    chance = random.Random(seed)
    for _ in range(30):
        *items, other_item = chance.sample(ITEMS.split(", "), 4)
        *posts, other_post = chance.sample(POSTS.split(", "), 3)
        year = chance.randrange(1990, 2020)
        far = year + chance.choice([-9, -5, 4, 7])
        rows = [f"| {item} | {chance.randrange(999)} | {chance.randrange(999)} |" for item in items]
        heads = [f"{chance.choice(LAST.split())} is our head of {post}." for post in posts]
        event = f"{chance.choice(EVENTS.split('|'))} in {far}."
        elsewhere = chance.choice([event, f"Loans to repay:\n\n| Year | Sum |\n| {far} | 12 |"])
        parts = ["\n".join([f"| | {year} | {year + 1} |", *rows]), " ".join(heads), elsewhere]
        text = "\n\n".join(chance.sample(parts, 3))
        asked = chance.choice(["What was the {} in {}?", "{} for {}?", "How high was {} in {}?"])
        for question, answer in [
            (asked.format(items[0], year), rows[0]),
            (asked.format(*chance.choice([(items[0], far), (other_item, year)])), ""),
            (f"Who is the head of {posts[0]}?", heads[0]),
            (f"Who is the head of {other_post}?", ""),
        ]:
            places = ((text.find(answer), text.find(answer) + len(answer)),) if answer else ()
            yield Case(lab.Document("report", text), question, places, fit=True)


def notices(seed: int = 0) -> Iterator[Case]:
    chance = random.Random(seed)
    for _ in range(30):
        who, act = chance.choice(VISITORS.split()), chance.choice(ACTS.split())
        here, there = chance.sample(PLACES.split(), 2)
        may, may_not = (
            f"{who} may {act} in the {here} hall.",
            f"{who} may not {act} by the {there} gate.",
        )
        text = "\n\n".join(chance.sample([may, may_not, f"{chance.choice(EVENTS.split('|'))}."], 3))
        for verb, answer in (("can", may), (chance.choice(["can't", "mustn't"]), may_not)):
            places = ((text.find(answer), text.find(answer) + len(answer)),)
            question = f"Where {verb} {who.lower()} {act}?"
            yield Case(lab.Document("notice", text), question, places, fit=True)


def registers(seed: int = 0) -> Iterator[Case]:
    """A quarter of the questions ask for an entry that was left out."""
    chance = random.Random(seed)
    names = [f"{first} {last}" for first in FIRST.split() for last in LAST.split()]
    for size in (8, 40, 200):
        for head, line in LAYOUTS:
            codes = chance.sample(range(100, 100 + size + 4), size + 4)
            prefix = chance.choice(["", "L", "LK-", "box"])
            entries = [
                {"name": name, "code": f"{prefix}{code}"}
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
