import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.limits.parsers import PARSERS, PIECES, attempt


@pytest.mark.parametrize("parser", PARSERS, ids=lambda parser: parser.__name__)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=12))
def test_a_parser_reads_or_refuses_any_text(parser, pieces):
    attempt(parser, "".join(pieces))


@pytest.mark.parametrize("parser", PARSERS, ids=lambda parser: parser.__name__)
@pytest.mark.parametrize(
    "text", ["9" * 20_000, " " * 20_000, "~\0", "1e" + "9" * 30], ids=["digits", "spaces", "nul", "exponent"]
)
def test_what_fuzzing_found(parser, text):
    attempt(parser, text)
