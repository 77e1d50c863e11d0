"""Parquet files that are joined without decoding read as their frames would, joined."""

import io
from itertools import pairwise

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from tournament.store.hand_schema import to_parquet
from tournament.store.parquet_join import joined_parquet
from tournament.store.thrift import read_struct, write_struct


@pytest.fixture(scope="module")
def hands():
    return pl.read_parquet(next((ROOT / "tests/stored_runs/format_3_ring/hands").iterdir()))


def test_files_cut_anywhere_and_joined_twice_over_read_as_the_whole(hands):
    @settings(max_examples=8)
    @given(st.sets(st.integers(1, len(hands) - 1), min_size=1, max_size=20))
    def check(cuts):
        files = [to_parquet(hands[a:b]) for a, b in pairwise([0, *sorted(cuts), len(hands)])]
        whole = joined_parquet([files[0], joined_parquet(files[1:])])
        assert pl.read_parquet(io.BytesIO(whole)).equals(hands)
        last = pl.scan_parquet(io.BytesIO(whole)).slice(max(cuts)).select("events").collect()
        assert last.equals(hands[max(cuts) :].select("events"))

    check()


def test_files_that_describe_their_columns_differently_are_joined_too(hands):
    other = io.BytesIO()
    hands[5:].write_parquet(other, metadata={"release": "another"})
    whole = joined_parquet([to_parquet(hands[:5]), other.getvalue()])
    assert pl.read_parquet(io.BytesIO(whole)).equals(hands)


def test_a_struct_is_read_and_written_by_the_rules_of_the_compact_encoding():
    content = bytes.fromhex("15 01  11  18 02 6869  29 25 02 ac02  06 50 04  1c 00  00")
    fields = {1: (5, -1), 2: (1, b""), 3: (8, b"hi"), 5: (9, (5, [1, 150])), 40: (6, 2)}
    fields[41] = 12, {}
    assert read_struct(content, 0) == (fields, len(content))
    write_struct(written := bytearray(), fields)
    assert written == content
