"""`Dictionary.from_corpus`, kept between runs of the command line. A damaged one is redone."""

import numpy as np
import xxhash

from sbc_lab.common.envelope import read_hashed, write_hashed
from sbc_lab.common.errors import LabError, warn
from sbc_lab.common.storage import cache_folder
from sbc_lab.sbc.corpus.corpus import Corpus
from sbc_lab.sbc.dictionary.dictionary import Dictionary

HEADER = b"sbc-lab vectors 1\n"  # then the hash of the rest, then rows of little-endian float64
DIMS = 64


def cached_dictionary(corpus: Corpus) -> Dictionary:
    """The file is named by the hash of the corpus's ids. A damaged one is made again."""
    knowledge = corpus.knowledge
    key = xxhash.xxh3_128_hexdigest(knowledge.stream().astype("<i4").tobytes())
    path = cache_folder() / "vectors" / f"{key}.v1"
    if (numbers := read_hashed(path, HEADER)) is not None:
        return Dictionary(knowledge.words, np.frombuffer(numbers, "<f8").reshape(-1, DIMS))
    dictionary = Dictionary.from_corpus(corpus, dims=DIMS)
    try:
        write_hashed(path, dictionary.vectors.astype("<f8").tobytes(), HEADER)
    except LabError as error:
        warn(f"the vectors are not cached: {error}")
    return dictionary
