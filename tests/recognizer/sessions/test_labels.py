import numpy as np
import pytest

from recognizer.errors import DataError
from recognizer.sessions.labels import Span, read_labels, write_labels
from recognizer.sessions.spreadsheet import MAX_FILE_BYTES, MAX_ROWS

SPANS = [Span(1.5, 3.25, "swipe_left", "2"), Span(4.0, 6.125, "ごめん", "anna")]
HEADER = "start,end,label,person\n"


def read(tmp_path, text, **options):
    path = tmp_path / "take.labels.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_labels(path, **options)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "1.5,3.25,swipe_left,2\n4,6.125,ごめん,anna\n",
        "\ufeffstart;end;label;person\r\n1,5;3,25;swipe_left;2\r\n4;6,125;ごめん;anna\r\n",
        'Person,LABEL,End,Start\r2.0,Swipe_Left,"3,25","1,5"\rAnna,ごめん,"6,125",4',
        "sep=;\nMonday;;;\n\nstart;end;label;person;note\n;;;;\n4;6.125;ごめん;anna;late\n\n1.5;3.25;swipe_left;02\n",
        "start\tend\tlabel\tperson\n1.5\t3.25\t swipe_left\u00a0\t\uff12\n4\t6.125\tこ\u3099めん\tanna\n",
        "start,end,label,person,kinesic_format\n1.5,3.25,swipe_left\u200b,2,1\n4,6.125,\u200eごめん,anna,1.0",
        'start,end,label,person,note\n1.5,3.25,swipe_left,2,"two\nlines"\n4,6.125,ごめん,anna',
        'start, end, label, person,,\n1.5E+00, 3.25, "swipe_left", 2,,\n4, 6.125, ごめん, anna,,\n',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == SPANS


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,2,wave,1\n\n1.5,3,clap,1\n", "row 4: it overlaps row 2"),
        ("0,9,wave,1\n1,2,ignore,1\n5,6,clap,2\n", "row 4: it overlaps row 2"),
        ("0,2,wave,1\n8,11,clap,1\n", "row 3: it ends at 11 s, but the recording lasts 10.00 s"),
        ("3,2,wave,1\n", "row 2: it runs from 3 to 2 s"),
        ("-1,2,wave,1\n", "row 2: it runs from -1 to 2 s"),
        ("1,2,wave\0,1\n", "row 2: .* holds a control character"),
        (f"1,2,{'a' * 61},1\n", "row 2: .* too long a name"),
        ("1,2,wave,1\n3,4,cl", "row 3: the file ends before this row does"),
        ('1,2,wave,"an', "row 2: a quote is never closed"),
        ("1,2,,1\n", "row 2: the label is empty"),
        ("0:01,2,wave,1\n", "row 2: start is '0:01'"),
        ("1,nan,wave,1\n", "row 2: end is 'nan'"),
        ("1,1e999,wave,1\n", "row 2: end is '1e999'"),
        ("1,5,3,25,wave,1\n", "row 2: there are more cells than columns"),
        ('0.5,1.5,wave,1\n2.5,"3,000",wave,1\n', "row 3: end is '3,000', but other rows"),
        ('1,2,"wave,1\n3,4,clap,1\n', "row 2: a quote is never closed"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, HEADER + rows, duration_s=10)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header row"),
        (b"1,2,wave,1\n", "no header row"),
        (b"start,end,label,label,person\n", "two columns are named label"),
        (HEADER.encode("utf-16"), "CSV UTF-8"),
        ((HEADER + "1,2,grüßen,1\n").encode("cp1252"), "CSV UTF-8"),
        (HEADER.encode() + b"\n" * MAX_FILE_BYTES, "too large"),
        (HEADER.encode() + b"0,1,ignore,\n" * (MAX_ROWS + 1), "over 100,000 rows"),
        (b"start,end,label\n1,2,wave\n", "no column named person"),
        (b'start,end,label,person,note\n1,2,wave,1,"late\n3,4,clap,1,\n', "row 2: a quote is never closed"),
        (b"kinesic_format,first_frame,last_frame\n2,10,20\n", "newer Kinesic"),
    ],
    ids=["empty", "headless", "twice", "utf-16", "ansi", "huge", "long", "lacking", "quote", "newer"],
)
def test_a_file_that_cannot_be_read_gets_a_message(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("mark", ".,")
def test_what_may_be_thousands_is_read_only_where_it_cannot_be(tmp_path, mark):
    text = f"start;end;label;person\n10;12;wave;1\n1{mark}200;1{mark}234;clap;1\n"
    assert read(tmp_path, text, duration_s=60)[0] == Span(1.2, 1.234, "clap", "1")
    with pytest.raises(DataError, match=r"row 3: start .* may not be thousands\. Write 1200, or 1\.2000"):
        read(tmp_path, text, duration_s=1800)
    assert read(tmp_path, text.replace("12;", f"12{mark}5;"), duration_s=1800)[0].start_s == 1.2


def test_rows_typed_without_a_person_are_not_taken_for_cut_off(tmp_path):
    assert [span.label for span in read(tmp_path, HEADER + "1,2,wave\n3,4,clap")] == ["wave", "clap"]


def test_people_in_different_places_may_act_at_once(tmp_path):
    header = "start,end,label,person,x,z\n"
    assert len(read(tmp_path, header + "0,2,wave,1,-1,2\n1,3,clap,2,1,2\n")) == 2
    with pytest.raises(DataError, match="overlaps"):
        read(tmp_path, header + "0,2,wave,1,1,2\n1,3,clap,1,1,2\n")
    with pytest.raises(DataError, match="z is ''"):
        read(tmp_path, header + "0,2,wave,1,1,\n")


def test_what_is_written_reads_back(tmp_path):
    rng = np.random.default_rng(0)
    names = ["wave", "a,b", 'say "hi"', "a;b", "=1+1", "-", "'tis", "@home", "来て"]
    path = tmp_path / "take.labels.csv"
    for _ in range(30):
        times_s = (np.cumsum(rng.integers(1, 900_000, (6, 2))).reshape(6, 2) / 1000).tolist()
        places = [(None, None), (-0.25, 2.5)]
        spans = [Span(*at, *map(str, rng.choice(names, 2)), *places[rng.integers(2)]) for at in times_s]
        write_labels(path, spans)
        assert read_labels(path) == spans
    assert list(tmp_path.iterdir()) == [path]


def test_a_name_never_becomes_a_formula(tmp_path):
    path = tmp_path / "take.labels.csv"
    write_labels(path, [Span(0, 1, "=a1", "+x")])
    assert path.read_text() == HEADER + "0.0000,1.0000,'=a1,'+x\n"
