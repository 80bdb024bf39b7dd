import bz2
import csv
import gzip
import random
import zipfile

import pandas as pd
import pytest

from evo_bn import Dataset, InputError


def as_csv(frame, **options):
    return frame.to_csv(index=False, **options)


def with_line(frame, number, line):
    lines = as_csv(frame).splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :]])


FORMS = {
    "comma": as_csv,
    "semicolon": lambda f: as_csv(f, sep=";"),
    "tab": lambda f: as_csv(f, sep="\t"),
    "space": lambda f: as_csv(f, sep=" "),
    "bar": lambda f: as_csv(f, sep="|"),
    "decimal comma": lambda f: as_csv(f, sep=";", decimal=","),
    "quoted decimal comma": lambda f: as_csv(f, decimal=","),
    "thousands": lambda f: as_csv(f.assign(income=f.income.map("{:,.2f}".format))),
    "currency": lambda f: as_csv(f.assign(income=f.income.map("${:,.2f}".format).str.replace("$-", "-$"))),
    "all quoted": lambda f: as_csv(f, quoting=csv.QUOTE_ALL),
    "BOM": lambda f: as_csv(f, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "UTF-16": lambda f: as_csv(f, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda f: ("\ufeff" + as_csv(f)).encode("utf-16-be"),
    "Windows-1252": lambda f: as_csv(f).encode("cp1252"),
    "CRLF": lambda f: as_csv(f, lineterminator="\r\n"),
    "CR": lambda f: as_csv(f, lineterminator="\r"),
    "empty rows": lambda f: "\n" + with_line(f, 9, "\n  \n,,,,,\n,,") + "\n,,,,,\n\n",
    "title": lambda f: "Survey 2024, wave 2\n\n" + as_csv(f),
    "title with CRLF": lambda f: "Survey\r\n\r\n" + as_csv(f, lineterminator="\r\n"),
    "title, decimal comma": lambda f: "Survey, wave 2\nBy: us\n\n" + as_csv(f, sep=";", decimal=","),
    "padded title": lambda f: "Survey,,,,,\nExported,2024-01-01,,,,\n,,,,,\n" + as_csv(f),
    "separator line": lambda f: "sep=;\n" + as_csv(f, sep=";"),
    "trailing separator": lambda f: as_csv(f, lineterminator="\n").replace("\n", ",\n"),
    "index": lambda f: f.to_csv(),
    "day first": lambda f: as_csv(f, date_format="%d.%m.%Y"),
    "month first": lambda f: as_csv(f, date_format="%m/%d/%y %I:%M %p"),
    "weekday": lambda f: as_csv(f, date_format="%A, %B %d, %Y"),
    "ordinal": lambda f: as_csv(f, date_format="%dth of %B %Y"),
    "Sept.": lambda f: as_csv(f, date_format="%b. %d, %Y").replace("Sep.", "Sept."),
    "dotted day": lambda f: as_csv(f, date_format="%d. %b %Y"),
    "as in SAS": lambda f: as_csv(f, date_format="%d%b%Y"),
    "UTC": lambda f: as_csv(f, date_format="%Y-%m-%d 00:00:00 UTC"),
    "both decimal marks": lambda f: (
        as_csv(f[:50], sep=";") + as_csv(f[50:], sep=";", decimal=",", header=False)
    ),
    "dots for gaps": lambda f: as_csv(f, na_rep="."),
    "n.a. for gaps": lambda f: as_csv(f, na_rep="n.a."),
    "month name": lambda f: as_csv(f, date_format="%d %b %Y"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_equals_the_frame(form, survey, read, content):
    assert content(read(FORMS[form](survey))) == content(Dataset(survey))


@pytest.mark.parametrize(("name", "compress"), [("t.CSV.GZ", gzip.compress), ("t.csv.bz2", bz2.compress)])
def test_compressed(name, compress, survey, read, content):
    assert content(read(compress(as_csv(survey).encode("cp1252")), name)) == content(Dataset(survey))


def test_parquet(survey, read, content):
    assert content(read(survey.to_parquet(), "t.parquet")) == content(Dataset(survey))


def test_workbook_with_a_title_and_several_sheets(survey, tmp_path, content):
    path = tmp_path / "t.xlsx"
    with pd.ExcelWriter(path, engine="xlsxwriter") as workbook:
        workbook.book.add_worksheet("Empty")
        survey.to_excel(workbook, sheet_name="All", index=False, startrow=3, startcol=1)
        workbook.sheets["All"].write(0, 0, "Survey 2024")
        survey[:30].to_excel(workbook, sheet_name="Few", index=False)
    assert content(Dataset(path)) == content(Dataset(survey))
    assert "'All'" in Dataset(path).notes[0]
    assert Dataset(path, sheet="Few").rows == 30
    with pytest.raises(InputError, match="Did you mean 'Few'"):
        Dataset(path, sheet="few")


def test_a_first_sheet_that_may_be_a_cover_is_refused(survey, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx", engine="xlsxwriter") as workbook:
        pd.DataFrame({"variable": survey.columns}).to_excel(workbook, sheet_name="Codebook")
        survey.to_excel(workbook, sheet_name="Answers", index=False)
    with pytest.raises(InputError, match=r"'Codebook', is smaller than 'Answers'. Set sheet"):
        Dataset(path)
    assert (Dataset(path, sheet="Answers").rows, Dataset(path, sheet="Codebook").rows) == (120, 6)


def test_a_cell_merged_down_a_column_fills_its_rows(survey, tmp_path, content):
    survey = survey.sort_values("town")
    survey.set_index(["town", "income"]).to_excel(path := tmp_path / "t.xlsx", engine="xlsxwriter")
    assert content(Dataset(path)) == content(Dataset(survey))


def test_an_open_document_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ("ab", "xy", "uy")
    )
    with zipfile.ZipFile(path := tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="One">{rows}</table:table>')
    assert Dataset(path).states == (("u", "x"), ("y",))


def test_the_first_accent_may_come_late(read):
    dataset = read(("a,b\n" + "plain,text\n" * 60_000 + "café,text\n").encode("cp1252"))
    assert dataset.states[0] == ("café", "plain")


def test_a_line_may_be_longer_than_a_block(read):
    assert read("a,b\nx,1\n" + "y" * (3 << 20) + ",2\n").rows == 2


def test_a_long_utf16_file(read):
    for encoding in ("utf-16-le", "utf-16-be"):
        assert read(("\ufeffa,b\n" + "é,x\nu,y\n" * 30_000).encode(encoding)).states[0] == ("u", "é")


@pytest.mark.parametrize("label", ["é", "≤3", "👨‍🔧 ✅", "녠듭멤", "Зосо", "µ°", "é" + "!" * 999])
def test_utf8_is_never_taken_for_another_encoding(label, read):
    assert set(read(f"a,b\n{label},x\nz,y\n").states[0]) == {label, "z"}


def test_skipped_lines_are_noted(survey, read):
    notes = read("Survey 2024\n" + with_line(survey, 5, ",,,,,")).notes
    assert notes[:2] == ("Skipped above the table: 'Survey 2024'.", "Skipped 1 empty row.")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("0,0,1\n1,0,1\n0,1,0\n", ("V1", "V2", "V3"), 3),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n4.7,3.2,other\n", ("V1", "V2", "V3"), 3),
        ("".join(f"p{row},yes,yes,{row % 2}\n" for row in range(30)), ("V2", "V3", "V4"), 30),
        ("0,1,2\n0,1,2\n1,2,0\n", ("0", "1", "2"), 2),
        ("2,0,1\n2,0,1\n1,2,0\n", ("2", "0", "1"), 2),
        ("tea,milk\ntea,\n,milk\ntea,milk\n", ("tea", "milk"), 3),
        ("1,,,\n1,0,1,1\n0,1,0,0\n", ("V1", "V2", "V3", "V4"), 3),
        ("a\nx y\nz\n", ("a",), 2),
        (",a\nx,1\ny,2\n", ("V1", "a"), 2),
        ("a,b,,\n1,2,1,1\n1,2,1,1\n", ("a", "b", "V3", "V4"), 2),
        ("a,b\nx;y;z,1\ny;x;z,2\n", ("a", "b"), 2),
        ('a,b\n"two\nlines",1\n5" nail,2\n', ("a", "b"), 2),
    ],
)
def test_headers(text, names, rows, read):
    dataset = read(text)
    assert (dataset.names, dataset.rows) == (names, rows)


def test_settings_override_the_guesses(read):
    assert read("a,b\nx,y\n", header=False).rows == 2
    assert read("0.5,0\n0,0\n0.5,0\n", header=True).names == ("0.5", "0")
    assert read("a:b\nx:y\n", separator=":").names == ("a", "b")
    assert read("one,two,three\na,b\nx,y\n", skip_rows=1).names == ("a", "b")
    assert read("a,b\nč,y\n".encode("cp1250"), encoding="cp1250").states[0] == ("č",)
    assert read("a,b\nx,y\n,\nu,v\n", keep_empty_rows=True).rows == 3


def test_units_and_totals_are_refused_until_a_setting_decides(survey, read, content):
    text = with_line(survey, 2, ",EUR,mg,,,") + "\nTotal,240000,,,,\n"
    with pytest.raises(InputError, match=r"'EUR', 'mg'.*skip_after_header"):
        read(text)
    with pytest.raises(InputError, match=r"'Total'.*skip_footer"):
        read(text, skip_after_header=1)
    assert content(read(text, skip_after_header=1, skip_footer=1)) == content(Dataset(survey))
    assert read(text, skip_after_header=0, skip_footer=0).rows == 122


@pytest.mark.parametrize(
    "footer",
    [
        [",{sum},,,,"],
        ["Gesamt,{sum},1.5,2,,"],
        ["Total (n=120),1,,,,"],
        ["Total,1,,,,", "Mean,2,,,,", "SD,3,,,,"],
        ["Average,2,,,,"],
        [",,,,,", "Source: our survey,,,,,"],
        ["", "Source: our survey", "* estimated, in part"],
    ],
    ids=str,
)
def test_a_footer_is_refused_with_the_setting_that_removes_it(footer, survey, read, content):
    text = as_csv(survey) + "\n".join(footer).format(sum=round(survey.income.sum(), 2)) + "\n,,,,,\n"
    rows = sum(bool(line.strip(",")) for line in footer)
    with pytest.raises(InputError, match=f"skip_footer to {rows} "):
        read(text)
    assert content(read(text, skip_footer=rows)) == content(Dataset(survey))


def test_skip_footer_excuses_no_other_row(survey, read):
    assert "'Total'" in read(as_csv(survey) + "Total,1,,,,\nSource: us\n", skip_footer=1).notes[0]
    with pytest.raises(InputError, match="Line 9 has 1 cell"):
        read(with_line(survey, 9, "torn") + "\nSource: us\n", skip_footer=1)


def test_subtotals_are_refused(survey, read):
    text = with_line(survey, 40, "Subtotal,80000,,,,")
    with pytest.raises(InputError, match="'Subtotal' look like totals"):
        read(text)
    assert read(text, skip_footer=0).rows == 121


@pytest.mark.parametrize(
    "last", ["Average,1,2,1,2023-05-05,Some", "New Town,,2,,,", "Malmö,9e9,2,1,2023-05-05,Some", "Malmö,,,,,"]
)
def test_an_unusual_last_row_is_data(last, survey, read):
    assert read(as_csv(survey) + last).rows == 121


def test_dates_in_both_orders_are_refused_until_a_setting_decides(read):
    text = "day,b\n13/01/2024,x\n14/01/2024,x\n01/15/2024,y\n01/02/2024,y\n"
    with pytest.raises(InputError, match="'13/01/2024' starts with the day but '01/15/2024' with the month"):
        read(text)
    cuts = {"day": ["2024-01-10", "2024-01-20"]}
    assert read(text, day_first=True, bins=cuts).codes[0].tolist() == [1, 1, 1, 2]
    assert read(text, day_first=False, bins=cuts).codes[0].tolist() == [1, 1, 1, 0]


def test_short_years_of_birth_are_in_the_past(read):
    text = "born,b\n25/03/48,x\n25-Mar-65,y\n25/03/99,x\n25/03/05,y\n"
    assert read(text, bins={"born": ["1950-01-01", "2000-01-01"]}).codes[0].tolist() == [0, 1, 1, 2]


def test_autocorrected_and_pasted_spellings_are_one_state(read):
    dataset = read("a,b\ndon't,18-24\ndon’t,18–24\ndon't,18-24\u200b\nyes,18-24\nyes,25-30\n")
    assert dataset.states == (("don't", "yes"), ("18-24", "25-30"))


def test_null_among_words_is_an_answer(read):
    assert read("allele,b\nnull,x\nwild,y\nnull,y\n").states[0] == ("null", "wild")


@pytest.mark.parametrize(("cell", "remedy"), [("{} {}m", "no unit in common"), ("7:{}", "times")])
def test_the_note_says_why_measurements_are_left_out(cell, remedy, read):
    rows = (f"{cell.format(n, 'ck'[n % 2])},{n % 2}\n" for n in range(10, 50))
    assert remedy in read("a,b\n" + "".join(rows)).notes[0]


def test_a_damaged_file_gives_a_dataset_or_an_input_error(survey, read):
    rng, whole, refused = random.Random(0), as_csv(survey[:25]).encode(), 0
    junk = [b"", b",", b";", b'"', b"\n", b"\r", b"\0", b"\xff", b"\nTotal,", b"1e999", b"-", b".", b"/"]
    for _ in range(150):
        damaged = bytearray(whole)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.choice([0, 1, 9])] = rng.choice(junk)
        try:
            assert read(bytes(damaged), skip_footer=rng.choice([None, 2])).rows <= 30
        except InputError:
            refused += 1
    assert 0 < refused < 150


def test_an_open_decimal_mark_is_settled_by_other_columns_or_refused(read):
    assert read("a;b\n1.234;0,5\n999;1\n").states == ((999, 1234), (0.5, 1))
    assert read("a;b\n1.234;0.5\n999;1\n").states == ((1.234, 999), (0.5, 1))
    assert read('a,b\n"1,234",x\n999,y\n').states[0] == (999, 1234)
    for text in ("a;b\n1.234;x\n999;y\n", "a\tb\n1,234\tx\n999\ty\n"):
        with pytest.raises(InputError, match=r"'a'.*decimal"):
            read(text)
    with pytest.raises(InputError, match=r"'1.234'.*decimal"):
        read("a;b\n1.234;x\n1.5;y\n2,5;y\n")
    assert read("a;b\n1.234;x\n999;y\n", decimal=",").states[0] == (999, 1234)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n,,\n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n\n1,2,3\n1,2\n", "Line 4 has 3 cells, but line 1 has 2"),
        ("a;b\n1;2\n1;2;3\n", "Line 3 has 3 cells"),
        ("a,b\n1,2,3\n4,5,6\n", "Line 2 has 3 cells"),
        ('a,b\n"x\ny",2\n1\n', "Line 4 has 1 cell,"),
        ('a,b\n1,2\n1,"open\n3,4\n5,6\n', "Line 3 has a quote"),
        ('a,b\n1,"open\n3,4\n5,"x"\n', "Line 2 has a quote"),
        ("a,b\n1,2\n".encode("utf-16-le"), "not text"),
        (b"PK\x03\x04\x14\0\0\0\nabc", "not text"),
        ("a,b\nx,1\ny,2\na,b\nx,3\n", "comes again"),
        (("a,b\n" + "x,y\nu,v\n" * 9) * 2, "comes again"),
        ("Report, wave 2\n\na,b\n" + "x,y\nu,v\n" * 20, "second header.*skip_rows"),
        (b"a,b\n\x81,\x98\n", "encoding"),
        (gzip.compress(b"a,b\n1,2\n" * 50, mtime=0), "table.csv"),
        (",".join(f"c{n}" for n in range(5001)) + "\n", "limit is 5,000"),
        ("a,b\n" + "x" * (9 << 20) + ",1\n", "4 MB"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_malformed_files(content, message, read):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.parquet", "t.xlsx", "t.json"])
def test_files_that_are_not_what_their_name_says(name, read):
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        read("a,b\n1,2\n", name)


def test_a_truncated_archive_is_refused(survey, read):
    with pytest.raises(InputError, match="Cannot read"):
        read(gzip.compress(as_csv(survey).encode())[:-40], "t.csv.gz")


def test_what_is_no_table(tmp_path):
    for source, message in [
        (tmp_path / "no.csv", "no such file"),
        (tmp_path, "regular"),
        ([[1]], "not list"),
    ]:
        with pytest.raises(InputError, match=message):
            Dataset(source)


def test_a_setting_that_cannot_apply_is_refused(survey):
    with pytest.raises(InputError, match="'separator' does not apply"):
        Dataset(survey, separator=";")
