import json
import tarfile

import pandas as pd
import pytest

import tanglebank as tb


@pytest.fixture
def format_1(tmp_path, reference):
    with tarfile.open(reference / "results_format_1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    for path in tmp_path.rglob("*.pickle"):
        path.unlink()
    return tmp_path / "results/series"


@pytest.mark.parametrize(("asked", "method"), [(None, "hbr"), ("lasso", "lasso")])
def test_format_1_opens_from_its_tables(format_1, asked, method):
    network = tb.load(format_1, asked)
    table = pd.read_csv(format_1 / "edges.tsv", sep="\t")
    written = table[table.pop("method") == method].reset_index(drop=True)
    pd.testing.assert_frame_equal(network.edges, written, check_exact=True)
    assert (network.method, network.probabilities) == (method, method == "hbr")
    assert tb.auc(network.edges, format_1.parents[1] / "truth.tsv").auroc == 1


def test_what_cannot_be_opened_is_named(format_1):
    with pytest.raises(tb.InputError, match=r"holds no method 'laso' \(did you mean 'lasso'"):
        tb.load(format_1, "laso")
    with pytest.raises(tb.InputError, match="holds no finished analysis"):
        tb.load(format_1.parent)
    for record, message in [({"study": {}}, "a study"), ({"analysis": {}, "format": 3}, "later")]:
        (format_1 / "provenance.json").write_text(json.dumps(record))
        with pytest.raises(tb.InputError, match=message):
            tb.load(format_1)
