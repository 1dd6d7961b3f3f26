"""The little English that the lexical methods know, beyond what a stemmer does."""

import re

_FUNCTION_WORDS = """
    a about after again all also am an and another any are as at be because been before being
    between both but by can could did do does doing done during each for from had has have having he
    her here hers herself him himself his how i if in into is it its itself many may me might much
    must my of off on onto or other our ours out over shall she should so some such than
    that the their theirs them themselves then there these they this those through to too under
    until up upon very was we were what when where which while who whom whose why will with would
    you your yours
"""
# An answer never repeats the word that asks for it, in any language.
_QUESTION_WORDS = """
    wer wen wem wessen wann wo woher wohin warum wie welche welcher welches wat waar wanneer waarom
    qui que quoi quand où pourquoi combien quel quelle quels quelles qué quién quiénes cuándo dónde
    cómo cuál cuáles cuánto cuántos cuántas quem quando onde como qual quais quanto quantos quantas
    perché quale quanti кто что когда где куда почему как какой какая какие сколько
    متى أين ماذا لماذا كيف كم هل
"""
# The commonest of the large western languages, where they are not English words too.
_OTHER_FUNCTION_WORDS = """
    le la les un une des du de et est sont ont au aux en dans sur avec ce cette il elle ils se qu
    el los las una del es por para con su sus lo o os um uma da dos das na em ao é foi são com seu
    sua ele ela di della che è gli nel der das dem ein eine einen und ist sind von zu mit im für auf
    wird wurde het een zijn и в на с
"""
FUNCTION_WORDS = frozenset((_FUNCTION_WORDS + _QUESTION_WORDS + _OTHER_FUNCTION_WORDS).split())
NEGATIONS = frozenset({"not", "no", "nor", "never", "cannot", "neither"})
AUXILIARIES = frozenset({"is", "are", "was", "were", "has", "have", "had", "will", "must"})
VERDICTS = frozenset({"yes", "true", "fals", "mayb", "unknown"})  # as stems; "no" is a negation

# Forms that the stemmer leaves apart. Each group starts with the form that stands for it. Forms
# that are common words in their own right (rose, left, ground, lay) are not listed.
_FORMS = """
    arise arose arisen, awake awoke, bear borne, beat beaten, become became, begin began begun,
    bend bent, bite bitten, blow blew blown, break broke broken, bring brought, build built,
    burn burnt, buy bought, catch caught, choose chose chosen, come came, creep crept, deal dealt,
    dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, dwell dwelt,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled,
    fling flung, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
    forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given,
    go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
    keep kept, kneel knelt, know knew known, lead led, leap leapt, learn learnt, lend lent,
    lose lost, make made, mean meant, meet met, pay paid, ride rode ridden, ring rang rung,
    rise risen, run ran, say said, see saw seen, seek sought, sell sold, send sent,
    shake shook shaken, shine shone, shoot shot, show shown, shrink shrank shrunk, sing sang sung,
    sink sank sunk, sit sat, slay slew slain, sleep slept, speak spoke spoken, spend spent,
    spin spun, spring sprang sprung, stand stood, steal stole stolen, stick stuck, strike struck,
    swear swore sworn, sweep swept, swim swam, take took taken, teach taught, tear tore torn,
    tell told, think thought, throw threw thrown, understand understood,
    undertake undertook undertaken, wake woke woken, wear wore worn, weave wove woven, weep wept,
    win won, withdraw withdrew withdrawn, write wrote written, die death,
    child children, foot feet, goose geese, knife knives, man men, mouse mice, tooth teeth,
    wife wives, wolf wolves, woman women,
    2 two, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten, 11 eleven, 12 twelve
"""
BASE_FORMS = {form: group.split()[0] for group in _FORMS.split(",") for form in group.split()[1:]}

_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {w: n for words in (_CARDINALS, _ORDINALS) for n, w in enumerate(words.split(), 1)}
NUMBER_WORDS |= {
    f"{tens}-{unit}".rstrip("-"): 10 * n + value
    for n, tens in enumerate(_TENS.split(), 2)
    for unit, value in [("", 0), *NUMBER_WORDS.items()]
    if value < 10
}

# The kinds of answer that can be told by their look: how a question asks for each, and its look.
ASKS_FOR = {
    "reason": re.compile(r"^\W*why\b", re.I),
    "date": re.compile(
        r"^\W*when\b(?!.*,)|\b(what|which) (year|century|decade|date|month|day)", re.I
    ),
    "figure": re.compile(
        r"\bhow (many|much|long|old|far|large|big|high|tall)\b|\bpercent|\b(number|amount) of\b",
        re.I,
    ),
    "name": re.compile(r"^\W*who\b", re.I),
}
LOOKS_LIKE = {
    "reason": re.compile(
        r"\b(?:because|due|reasons?|cause[ds]?|result(?:ed)?|therefore|reflect\w+|driven|since"
        r"|so that|in order)\b",
        re.I,
    ),
    "date": re.compile(
        r"\b(?:\d{3,4}s?|May|(?i:century|centuries|january|february|march|april|june|july|august"
        r"|september|october|november|december|(?:mon|tues|wednes|thurs|fri|satur|sun)days?))\b"
    ),
    "figure": re.compile(  # but no year, day of a month or footnote's number
        r"(?<![\w.,\[])(?!(?:1\d|20)\d\d\b|\d\d?, \d{4})\d(?:[\d.,]*\d)?"
        r"|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|half|\w+teen"
        r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion)\b",
        re.I,
    ),
    "name": re.compile(r"\b[A-Z][\w.]+ (?:[A-Z]\. )?[A-Z]\w+"),
}
ASKS_WHAT = re.compile(  # or is only a noun: "Gross margin?"
    r"(?!\W*(?:who|where|how|why|which|did|do|does|is|are|was|were|has|have|can|will)\b)", re.I
)
ASKED_IN_ENGLISH = re.compile(r"\b(?:what|which|who|when|where|why|how|the)\b", re.I)
ASKS_FOR_LIST = re.compile(r"\W*(?:(?:what|who|which) (?:\w+s )?(?:are|were)|list|name)\b", re.I)
ANNOUNCES = re.compile(r"[:：]\s*\Z|following|follows|below|\b[Tt]able")  # a list or a table

# The titles of sections that point elsewhere, and the opening of a sentence that does.
REFERENCE_TITLE = re.compile(
    r"references|bibliography|(exhibit |subject )?index|(table of )?contents"
    r"|further reading|external links|works cited",
    re.I,
)
PAGE_COLUMN = re.compile(
    r"\| Pages?(?: No\.?| Number)? \|\s*\Z", re.I
)  # a table of contents has it
CROSS_REFERENCE = re.compile(r"[\W\d]*(?:See|(?:For|To|In)\s[^.!?]{1,200}?,\s+(?:please\s+)?see)\s")

# What numbers a title: "Chapter 5." or "2.1".
LABEL = re.compile(
    r"\A(?:(?i:chapter|part|book|section|item|note|appendix|article) "
    r"(?:\d+[A-Z]?|[IVXLC]+|[A-Z])\b[.:]?"
    r"|(?:\d{1,3}|[IVXLC]+|[A-Za-z])[.)]|\d+(?:\.\d+)+\.?)(?:[\s–—-]+|\Z)"
)

# Words that say what form the answer should take, and that its passage need not have.
FRAMING = re.compile(
    r"(?<=\bhow )(?:long|old|far|often|large|big)\b"
    r"|(?:(?<=\bwhat )|(?<=\bwhich ))(?:kinds?|types?|sorts?|year|date|percent\w*|happen\w*)\b"
    r"|(?<=\bthe )(?:main|principal|major)\b|(?<=\bthe )(?:number|name|amount|percentage)(?= of\b)"
    r"|^\W*(?:please )?(?:list|name|describe|explain|tell)\b",
    re.I,
)
