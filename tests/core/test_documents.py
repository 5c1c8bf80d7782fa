from tracking.core.documents import Table, to_text

PROSE = "a long ticket about a parcel that never came, and the refund that was promised for it"
TABLE = Table(["run", "score", "text"], [["0123abcd", "0.500 (selection)", PROSE], ["日本語", "1.000", "two\nlines"]])


def test_a_table_in_a_pipe_has_a_line_for_each_row():
    assert to_text([TABLE]).splitlines() == [
        "  run       score              text",
        f"  0123abcd  0.500 (selection)  {PROSE}",
        "  日本語    1.000              two",
        "                               lines",
    ]


def test_a_narrow_terminal_wraps_prose_and_never_a_score(monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "70")
    lines = to_text([TABLE]).splitlines()
    assert max(map(len, lines)) <= 70 < len(PROSE)
    assert "0123abcd  0.500 (selection)  a long ticket" in lines[1]
