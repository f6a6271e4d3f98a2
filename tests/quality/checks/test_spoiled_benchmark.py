"""The benchmark that spoils numbers counts those that the audit finds."""

from benchmarks.spoiled.__main__ import measure
from benchmarks.spoiled.changes import AVERAGE, NEIGHBOUR, SLIPS, SWAPPED
from tasks.read.formats import read_document

PAPER = """# A report

Table 1 shows that Cedar reaches 73.4 on Meadow. We use a momentum of 0.995.

The corpus takes up 57.6 gigabytes.

Table 1: Test accuracy.

| Model | Harbour | Meadow | Quarry | Avg |
|---|---|---|---|---|
| Alder | 51.3 | 62.5 | 45.1 | 53.0 |
| Birch | 57.6 | 66.9 | 49.7 | 58.1 |
| Elm | 60.2 | 70.1 | 54.8 | 61.7 |
| Cedar | 64.7 | 73.4 | 58.2 | 65.4 |
"""


def test_one_change_of_each_kind_is_tried_and_found(tmp_path):
    path = tmp_path / "paper.md"
    path.write_text(PAPER)
    counts = measure({path.name: read_document(path, path.name)}, sample=1, seed=0)
    assert [counts[kind]["tried"] for kind in (AVERAGE, *SLIPS)] == [1, 1, 1, 1]
    assert counts[SWAPPED]["possible"] == 1
    assert [counts[kind]["found"] for kind in (AVERAGE, SWAPPED, NEIGHBOUR)] == [1, 1, 1]
