from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.figure import Figure

from report.examples import svg_texts
from tanglebank.drawing.style import label, styled
from tanglebank.report.pictures import Picture, save_pictures


@styled()
def picture(name, text="text"):
    figure = Figure((1, 1))
    figure.text(0, 0, text)
    return Picture.of(figure, name, "")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_rerun_replaces_its_figures_and_removes_stale_ones(tmp_path):
    save_pictures(tmp_path, [picture("network", "old"), picture("network_2")])
    save_pictures(tmp_path, [picture("network", "new")])
    assert list(contents(tmp_path)) == ["network.svg"]
    assert ElementTree.parse(tmp_path / "network.svg").findtext(".//{*}text") == "new"


def test_files_that_a_user_made_edited_or_copied_are_kept(tmp_path, capsys):
    save_pictures(tmp_path, [picture("network", "old")])
    ours = (tmp_path / "network.svg").read_bytes()
    (tmp_path / "for_the_paper.svg").write_bytes(ours)
    (tmp_path / "network.svg").write_bytes(ours.replace(b">old<", b">mine<"))
    (tmp_path / "matrix.svg").write_text("<svg/>")
    (tmp_path / "photo.png").write_text("photo")
    before = contents(tmp_path)

    save_pictures(tmp_path, [picture("network"), picture("matrix")])

    assert contents(tmp_path) == before
    assert capsys.readouterr().err.count("kept your own") == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", [r"$\nonsense{$", "<b>&amp;", "拟南芥", "धान"])
def test_text_stays_text(text):
    assert svg_texts(picture("figure", text)) == [text]


def test_a_control_character_leaves_the_svg_readable():
    assert svg_texts(picture("figure", "a\x07b")) == ["a\ufffdb"]


def test_a_users_matplotlib_settings_change_nothing():
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "black"}):
        theirs = picture("figure")
    assert theirs == picture("figure")


def test_long_names_that_differ_at_the_end_stay_distinct():
    labels = {label(f"Dactylorhiza maculata subspecies {end}") for end in "AB"}
    assert [len(text) for text in labels] == [24, 24]
