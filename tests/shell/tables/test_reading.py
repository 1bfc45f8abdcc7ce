import os

import pytest

from core.settings import Settings
from shell.tables.reading import MOST_CHARACTERS, open_table

CLEAN = [{"id": "1", "text": "Café, twice; now"}, {"id": "2", "text": 'A "b"\nc'}]
COMMAS = '1,"Café, twice; now"\n2,"A ""b""\nc"\n'
SEMICOLONS = '1;"Café, twice; now"\n2;"A ""b""\nc"\n'


@pytest.fixture
def read(tmp_path):
    def read(content, wanted=("text",), name="rows.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(str(tmp_path / name), wanted, Settings())

    return read


def cells(opened):
    return [row.cells for row in opened.unwrap().rows()]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffid,text\n" + COMMAS,
        ("id,text\n" + COMMAS).replace("\n", "\r\n"),
        ("id,text\n" + COMMAS).replace("\n", "\r"),
        "id;text\n" + SEMICOLONS,
        "sep=;\nid;text\n" + SEMICOLONS,
        'id\ttext\n1\tCafé, twice; now\n2\t"A ""b""\nc"',
        'id, text\n1, "Café, twice; now"\n2, "A ""b""\nc"\n',
        "\n,\nid,text\n , \n\n" + COMMAS + ",\n\n",
        "Tickets, by month\nid;text\n" + SEMICOLONS,
        "Text;\nid;text\n" + SEMICOLONS,
        "Exported,today,by,me\n,,,\nid,text,,\n" + COMMAS,
    ],
)
def test_csv_as_spreadsheets_save_it_is_the_clean_table(read, content):
    clean = read("id,text\n" + COMMAS, name="clean.csv").unwrap()
    table = (opened := read(content, [" TEXT "])).unwrap()
    assert cells(opened) == CLEAN
    assert (table.columns, table.selected, table.digest) == (
        ("id", "text"),
        ("text",),
        clean.digest,
    )


def test_a_single_column_is_not_split(read):
    given = ["Well, yes; no", "More text, text", "text"]
    assert cells(read("\n".join(["text", *given]))) == [{"text": each} for each in given]


def test_a_row_knows_its_line(read):
    table = read('Title\n\nid,text\n1,"a\nb"\n\n2,c\n').unwrap()
    assert [(row.number, row.line) for row in table.rows()] == [(1, 4), (2, 7)]


def test_no_column_is_lost_for_want_of_a_name_of_its_own(read):
    (row,) = cells(read(",text,note,note,note_4\na,b,c,d,e\n"))
    assert row == {"column_1": "a", "text": "b", "note": "c", "note_4_4": "d", "note_4": "e"}


def test_the_columns_of_jsonl_are_the_keys_of_every_row(read):
    table = read('\ufeff{"id": 1}\r\n\n{"Text": ["a"], "id": 2}', name="rows.jsonl").unwrap()
    assert table.columns == ("id", "Text")
    assert [row.select(table.selected) for row in table.rows()] == [{}, {"Text": ["a"]}]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "rows.csv", "is empty"),
        ("id,text\n", "rows.csv", "no rows"),
        ("id,kind\n1,text\n2,b\n", "rows.csv", "no column `text`. It has `id`, `kind`."),
        ("text,text\na,b\n", "rows.csv", "2 columns named `text`"),
        ("id,text\n1,a\n2,b, c\n", "rows.csv", "Line 3 of the input has 3 cells"),
        (
            'id,text\n1,"a\n2,b\n',
            "rows.csv",
            "line 2 of the input is not CSV: a quote is not closed",
        ),
        ("id,text\n1,é\n".encode("cp1252"), "rows.csv", "not UTF-8"),
        ("id,text\n1,a\n".encode("utf-16"), "rows.csv", "not UTF-8"),
        pytest.param("text\n" + "x" * MOST_CHARACTERS, "rows.csv", "Line 2", id="long"),
        ('{"text": 1}\n[]\n', "rows.jsonl", "Line 2 of the input is not a JSON object"),
        ('{"text": 1}\n{"text\n', "rows.jsonl", "Line 2 of the input cannot be read"),
        ("id,text\n1,a\n", "rows.xlsx", "must end in .csv or .jsonl"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(read, content, name, cause):
    assert cause in read(content, name=name).failure().detail


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_a_secret_source_or_a_pipe_is_not_opened(tmp_path):
    (tmp_path / ".env").write_text("text\na\n")
    (tmp_path / "link.csv").symlink_to(".env")
    os.mkfifo(tmp_path / "pipe.csv")
    link, pipe = (
        open_table(str(tmp_path / it), ["text"], Settings()) for it in ("link.csv", "pipe.csv")
    )
    assert (link.failure().reason, "not a pipe" in pipe.failure().detail) == (
        "sensitive_source",
        True,
    )
