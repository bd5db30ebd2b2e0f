import bz2
import csv
import gzip
import io

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dyeline.connectors.erasers.lakes import csv_file
from dyeline.connectors.erasers.lakes.contents import Edit
from dyeline.connectors.erasers.lakes.masks import taken
from dyeline.model.erasure import Sought
from dyeline.model.errors import BadInputError
from tests.connectors.erasers.files import opened
from tests.connectors.erasers.suite import ANN, ZOE, where

# What stands before her row, her row, and what follows it.
CASES = {
    "mixed line ends": ("id,email\r\n2,b@x.org\r", f"1,{ZOE}\r\n", "3,c@x.org\n\n4,d@x.org"),
    "no last line end": ("id,email\n2,b@x.org\n", f"1,{ZOE}", ""),
    "semicolons and quotes": ('"id";"email"\n2;"b;""c"""\n', f'"1";"{ZOE}"\n', "3;c,d\n"),
    "tabs": ("id\temail\n", f"1\t{ZOE}\n", "2\tb@x.org\n"),
    "declared": ("sep=|\nid|email\n", f"1|{ZOE}\n", "2|b@x.org\n"),
    "lines in quotes": (f'id,email,note\n2,b@x.org,"a\n1,{ZOE},\n"\n', f'1,{ZOE},"x\r\ny"\n', "3,c@x.org,\n"),
    "ragged": ("id,email,note\n2\n4,d@x.org,a\n", f"1,{ZOE},a,b\n", "3,c@x.org\n5,e@x.org,a\n"),
    "a title": ("Export of March\n\nid,email,note\n", f"1,{ZOE},a\n", "2,b@x.org,b\n"),
    "padded": ("id, note, email\n", f'1, "a, b", {ZOE} \n', "2, c, b@x.org\n"),
    "joined": ("id,email\n2,b@x.org\nid,email\n", f"1,{ZOE}\n", "\x1a"),
    "backslashes": ('id,note,email\n2,"a\\"",b@x.org\n', f'1,"say \\"hi\\", twice",{ZOE}\n', '3,"C:\\",c@x.org\n'),
    "inches": ('id,note,email\n2,5" disk,b@x.org\n', f'1,"big" 7",{ZOE}\n', '3,3" nail,c@x.org\n'),
    "one column": ("email\nb@x.org\n", f"{ZOE}\n", "c@x.org\n"),
}
ENCODINGS = [("utf-8", ""), ("utf-8", "\ufeff"), ("latin-1", ""), ("utf-16-le", "\ufeff"), ("utf-16-be", "")]
PACKINGS = {
    "gz": (gzip.compress, gzip.decompress),
    "bz2": (bz2.compress, bz2.decompress),
    "zst": (lambda data: pa.compress(data, "zstd"), lambda data: pa.input_stream(pa.py_buffer(data), "zstd").read()),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("block", [1, 4096])
def test_every_other_byte_stays(tmp_path, monkeypatch, case, block):
    monkeypatch.setattr(csv_file, "_BLOCK", block)
    path, (before, hers, after) = tmp_path / "people.csv", CASES[case]
    for encoding, mark in ENCODINGS:
        path.write_bytes((mark + before + hers + after).encode(encoding))
        assert opened(path).delete(where("email", ZOE)) == 1, encoding
        assert path.read_bytes() == (mark + before + after).encode(encoding)
        assert opened(path).count(where("email", ZOE, "email")) == 0


@pytest.mark.parametrize("suffix", PACKINGS)
def test_compression_stays(tmp_path, suffix):
    path, (pack, unpack) = tmp_path / f"people.csv.{suffix}", PACKINGS[suffix]
    path.write_bytes(bytes(pack(b"id,email\n2,b@x.org\n")) + bytes(pack(f"1,{ANN}\n".encode())))
    assert opened(path).delete(where("email", ANN)) == 1
    assert unpack(path.read_bytes()) == b"id,email\n2,b@x.org\n"


def test_without_a_header_the_first_row_can_go(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text(f"\ufeff1,{ANN}\n2,b@x.org\n")
    assert opened(path).delete(where("_c0", "1")) == 1
    assert path.read_text() == "\ufeff2,b@x.org\n"


def test_a_header_stays_one_when_the_rows_that_showed_it_are_gone(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text(f"wer,wo\n1,{ANN}\n")
    assert [opened(path).delete(where("wo", ANN)) for _ in range(2)] == [1, 0]
    assert opened(path).examine(Sought(where("wo", ANN), traces=(ANN,))).doubt is None


def test_anonymising_leaves_the_other_cells_as_they_were_written(tmp_path):
    path = tmp_path / "people.csv"
    path.write_bytes(f'id;email;city\r\n"1";"{ANN}"; "Köln;\nSüd"\r\n2;b@x.org;Bonn'.encode("cp1252"))
    assert opened(path).anonymise(where("id", "1"), ["email"]) == 1
    assert path.read_bytes() == 'id;email;city\r\n"1";; "Köln;\nSüd"\r\n2;b@x.org;Bonn'.encode("cp1252")


def test_a_stray_quote_takes_nobody_elses_row(tmp_path):
    path, text = tmp_path / "people.csv", 'id,name\n0,Al\n1,"Ann\n2,Bob\n3,"Cy"\n'
    path.write_text(text)
    with pytest.raises(BadInputError, match="never closes"):
        opened(path).delete(where("id", "1"))
    assert path.read_text() == text


def test_a_trace_in_a_title_is_found(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text(f"# for {ANN}\nid,email\n2,b@x.org\n3,c@x.org\n")
    assert opened(path).examine(Sought(where("id", "1"), traces=(ANN,))).history == ("1 file, outside the rows",)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from("12"), *[st.text('a",\\ \r\né', max_size=5)] * 2), max_size=6),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([1, 16, 4096]),
)
def test_it_agrees_with_pythons_writer(rows, quoting, block):
    def written(rows):
        text = io.StringIO()
        csv.writer(text, quoting=quoting).writerows([("id", "name", "note"), *rows])
        return b"sep=,\n" + text.getvalue().encode()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(csv_file, "_BLOCK", block)
        contents, new = csv_file.CsvContents(io.BytesIO(written(rows)), None, True, ()), io.BytesIO()
        assert [
            tuple(it or "" for it in row.values()) for batch in contents.batches() for row in batch.to_pylist()
        ] == rows
        contents.rewrite(new, Edit(lambda batch: taken(batch, where("id", "1"))))
    assert new.getvalue() == written(row for row in rows if row[0] != "1")
