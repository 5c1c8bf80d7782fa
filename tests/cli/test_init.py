def test_init_writes_the_quickstart_and_overwrites_nothing(cli, tmp_path):
    folder = tmp_path / "my project"
    assert "tracking run '" in cli("init", folder).stdout
    assert {"experiment.yaml", "stand_in.py", "tickets.csv", "triage.py"} <= {path.name for path in folder.iterdir()}
    (folder / "triage.py").write_text("mine")
    assert cli("init", folder).exit_code == 2
    assert (folder / "triage.py").read_text() == "mine"
