"""Other people's readers load a dataset whose first rows show few of its fields."""

import datasets
import duckdb
import pandas
import pytest
from msgspec import Raw

from capd.jobs.bulk import manifest, tars
from capd.jobs.bulk.manifest import Line
from capd.jobs.store import open_store
from capd.wire.notes import Note

BOXES = [[1, 2, 3, 4]]
LATE = {
    6: {"notes": [Note("CUT", "it is cut")]},
    7: {"duplicate_of": 1},
    8: {"value": Raw(b'{"links":3}'), "meta": Raw(b'{"label":"late"}')},
    1500: {"notes": [Note("BLANK", "it is blank"), Note("MOVING", "it moves", boxes=((1, 2, 3, 4),))]},
}


def write(folder, rows):
    fields = {"url": "https://example.com/" + "x" * 300, "status": "success", "notes": [], "meta": Raw(b"{}")}
    fields["files"] = {"text": "page.txt"}
    (folder / "page.txt").write_text("Café")
    lines = [Line(index=index, **fields | LATE.get(late, {})) for index, late in rows.items()]
    (folder / "manifest.jsonl").write_bytes(manifest.encode_lines(lines))
    return folder / "manifest.jsonl"


def load(kind, files, folder, **options):
    return datasets.load_dataset(
        kind, data_files=files, split="train", cache_dir=str(folder / "cache"), **options
    )


def test_the_tars_load_in_datasets(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    rows = [*range(10), 1500, 1501, 2000]
    write(tmp_path, {index: index for index in rows})
    for task in tars.packing_tasks(open_store(tmp_path), ()):
        task()
    samples = load("webdataset", str(tmp_path / "webdataset/*.tar"), tmp_path)
    lines = {sample["json"]["index"]: sample["json"] for sample in samples}
    assert (len(samples), sorted(lines), set(samples["txt"])) == (len(rows), rows, {"Café"})
    assert (lines[6]["notes"][0]["code"], lines[1500]["notes"][1]["boxes"]) == ("CUT", BOXES)
    assert (lines[7]["duplicateOf"], lines[8]["value"], lines[8]["meta"]) == (
        1,
        {"links": 3},
        {"label": "late"},
    )


def test_the_manifest_loads_when_only_its_last_note_has_boxes(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    path = write(tmp_path, {index: index for index in range(1501)})
    assert pandas.read_json(path, lines=True)["notes"].iloc[-1][1]["boxes"] == BOXES
    assert duckdb.sql(f"SELECT notes[2].boxes FROM '{path}' WHERE index = 1500").fetchall() == [(BOXES,)]
    assert load("json", str(path), tmp_path)[-1]["notes"][1]["boxes"] == BOXES


@pytest.mark.slow
def test_a_long_one_loads_as_the_manual_says(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    path = write(tmp_path, dict.fromkeys(range(21_000)) | {6: 6, 21_000: 1500})
    query = f"SELECT notes[2].boxes FROM read_json('{path}', sample_size = -1) WHERE index = 21000"
    assert duckdb.sql(query).fetchall() == [(BOXES,)]
    lines = load("json", str(path), tmp_path, chunksize=path.stat().st_size)
    assert lines[-1]["notes"][1]["boxes"] == BOXES
