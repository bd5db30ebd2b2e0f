import json

import pytest

from dyeline.connectors.erasers.databases import files
from dyeline.connectors.erasers.traces import Tally, Traces
from dyeline.model.erasure import Sought
from dyeline.model.rows import Selection, match
from tests.connectors.erasers.suite import JO, ZOE


@pytest.mark.parametrize(
    "value",
    [
        "Mail JO@example.org.",
        "联系jo@example.org吧",
        json.dumps(f"line\n{JO}"),
        json.dumps(ZOE.upper()),
        "?to=x%20jo%40example.org",
        {"to": [None, JO.encode()]},
        {JO: 1},
    ],
)
def test_a_trace_is_found_however_it_is_wrapped(value):
    assert Traces([JO, ZOE]).in_value(value)


@pytest.mark.parametrize("text", ["bjo@example.org", "b.jo@example.org", "éjo@example.org", f"{JO}.uk", f"{JO}anic"])
def test_a_longer_value_is_no_trace_and_explains_its_own_bytes(text):
    traces = Traces([JO])
    assert not traces.in_text(text)
    assert traces.in_bytes(text.encode())
    data = f"\0{text}\0X{JO}".encode()
    assert list(traces.places_in(data, besides=traces.lookalikes(text))) == [len(data) - len(JO)]


def test_a_row_that_the_selection_spares_is_no_stray():
    sought = Sought(Selection((match("email", [JO]),), (match("id", ["2"]),)), traces=(JO,))
    tally = Tally(sought, [{"id": 1, "email": JO}, {"id": 2, "email": JO}, {"id": 3, "note": JO}])
    assert (tally.live, tally.spared, tally.strays) == (1, 1, 1)


def test_a_trace_across_two_pieces_of_a_file_is_found_once(tmp_path):
    (file := tmp_path / "file").write_bytes(bytes(files.PIECE - 3) + JO.encode())
    assert list(files.RawFile(file).places_of(Traces([JO]), ())) == [files.PIECE - 3]
    assert files.log_holds(file, Traces([JO]), ())
