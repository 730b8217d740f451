from evolarium.text_tables import text_table


def test_columns_line_up_whatever_the_letters_and_text_stays_text():
    long = "x" * 300
    rows = [["Name", "Tick", "Folder"], ["池", "5", "[red]a[/red] :smile:"], ["pond", "10,000", long]]
    assert text_table(rows, to_right=[1], indent=" ").split("\n") == [
        " Name    Tick  Folder",
        " 池         5  [red]a[/red] :smile:",
        f" pond  10,000  {long}",
    ]
