import random
import re

import pytest
from fuzz.readers import SEEDS, WORDS, read


@pytest.mark.parametrize("reader", SEEDS)
def test_a_garbled_file_gives_a_result_or_a_clear_error(reader, tmp_path):
    assert read(reader, SEEDS[reader], tmp_path)
    rng, results = random.Random(0), set()
    for _ in range(150):
        pieces = re.findall(
            rb"<[^>]*>|[\w.]+|\W" if rng.random() < 0.5 else rb"\w+|\W", SEEDS[reader]
        )
        for _ in range(rng.randint(1, 3)):
            new = rng.choice(
                [b"", rng.choice(pieces), rng.choice(WORDS).encode(), rng.randbytes(1)]
            )
            pieces[rng.randrange(len(pieces))] = new
        results.add(read(reader, b"".join(pieces), tmp_path))
    assert results == {True, False}
