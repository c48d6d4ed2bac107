from tanglebank.mcmc import progress
from tanglebank.mcmc.progress import Progress, counts_in


def test_only_a_long_run_speaks(capsys, monkeypatch):
    counter = Progress("iterations", 4000, capped=True)
    counter.step(500)
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    counter.step(500)
    assert capsys.readouterr().err == "iterations: 1,000 of at most 4,000\n"


def test_a_watched_count_is_a_file_for_as_long_as_its_work_lasts(tmp_path, monkeypatch):
    monkeypatch.setenv(progress.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(progress, "SHORTEST_SHOWN_SECONDS", -1)
    counter = Progress("targets", 3)
    counter.step()
    (tmp_path / "half written").write_text("[1")
    assert [(count.label, count.words) for count in counts_in(tmp_path)] == [("targets", "1 of 3")]
    del counter
    assert counts_in(tmp_path) == []
