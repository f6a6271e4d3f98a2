import shutil

import duckdb
import pytest

from tasks import steps
from warehouse import schema
from warehouse.rows.tickets import CheckedFileRow
from warehouse.writer import writing

PROMISED_COLUMNS = {
    "reported": "cell_id source_id paper_id table_id row_label column_label factors metric dataset "
    "split scoring text value unit uncertainty status location",
    "results": "cell_id paper_id system dataset metric shots split value origin method",
    "claims": "paper_id claim_id kind document sentence treatment baseline stated method",
    "measured": "run_id study_id arm factors seed metric dataset split scoring value status scale "
    "device seconds finished_at",
    "reported_vs_measured": "cell_id paper_id table_id row_label column_label metric dataset "
    "study_id reported measured measured_sd seeds failed_seeds scale verdict reason",
    "claim_verdicts": "paper_id claim_id study_id metric reported_effect measured_effect ci_low "
    "ci_high seeds scale verdict reason",
    "factor_effects": "study_id factor metric effect ci_low ci_high seeds",
    "findings": "finding_key check_name subject document severity acknowledged message",
    "tickets": "ticket_id finding_key check_name subject document status title opened_at "
    "updated_at",
    "ticket_events": "ticket_id event happened_at",
    "documents": "document title published formerly",
    "document_links": "document relation target location",
    "prose_numbers": "document text value location",
    "nights": "night_id started_at finished_at runs_finished runs_crashed runs_waiting "
    "tickets_opened tickets_resolved state reason runs_interrupted",
    "night_runs": "night_id run_id study_id arm seed state reason",
    "coverage": "check_name subject outcome detail cause remedy priority location table_entry",
    "validation_results": "suite asset expectation_type success unexpected_rows error validated_at",
}


def test_the_snapshot_has_the_promised_views_and_every_column_has_a_comment(lab):
    lab.check()
    with duckdb.connect(lab.root / "warehouse.duckdb", read_only=True) as plain:
        assert {name for (name,) in plain.sql("show tables").fetchall()} == set(PROMISED_COLUMNS)
        for view, columns in PROMISED_COLUMNS.items():
            assert set(columns.split()) <= set(plain.sql(f"from {view}").columns)
        comments = plain.sql(
            "select comment from duckdb_views() where not internal union all"
            " select comment from duckdb_columns() where schema_name = 'main' and not internal"
        ).fetchall()
    assert len(comments) > 100
    assert all(comment for (comment,) in comments)


def test_another_schema_rebuilds_the_database_once(vision, monkeypatch):
    vision.check()
    monkeypatch.setattr(schema, "fingerprint", lambda: "another release")
    with writing(vision.project.warehouse) as writer:
        assert writer.rows("from internal.papers") == []
    vision.check()
    with writing(vision.project.warehouse) as writer:
        assert writer.values("select paper_id from internal.papers") == ["vision"]


def test_a_damaged_database_is_named_with_the_remedy(lab):
    lab.check()
    lab.project.warehouse.private.write_bytes(b"damaged" * 5000)
    finished = lab.command("check")
    assert finished.status == 1
    assert "private.duckdb is damaged, delete it" in finished.err


def test_a_newer_releases_database_is_left_alone_and_older_releases_leave_ours(lab):
    files = lab.project.warehouse
    with writing(files) as writer:
        # The releases with migrations refuse any version above 8.
        assert writer.values("from internal.migrations") == [9]
        writer.connection.execute("insert into internal.migrations values (10)")
        writer.set_state("views", "a newer release")
    before = files.private.read_bytes()
    finished = lab.command("check")
    assert (finished.status, "Upgrade remeasure" in finished.err) == (1, True)
    assert files.private.read_bytes() == before


def test_a_misspelled_or_missing_column_is_an_error(lab):
    with pytest.raises(TypeError, match="check_sum"):
        CheckedFileRow(source_id="a.md", check_sum="1")
    with pytest.raises(TypeError, match="checksum"):
        CheckedFileRow(source_id="a.md")
    row = CheckedFileRow(source_id="a.md", checksum="1")
    with pytest.raises(AttributeError, match="check_sum"):
        row.check_sum = "2"
    with writing(lab.project.warehouse) as writer:
        writer.add_rows(CheckedFileRow, [row])
        with pytest.raises(duckdb.ConstraintException, match="checksum"):
            writer.add_rows(CheckedFileRow, [CheckedFileRow(checksum=None)])
        assert writer.rows("from internal.checked_files") == [
            {"source_id": "a.md", "checksum": "1"}
        ]


def test_a_rebuild_in_the_middle_of_a_night_resolves_no_ticket_and_empties_no_snapshot(vision):
    vision.check()
    files, journal = vision.project.warehouse, vision.project.journal.read_text()
    published = files.analysts_snapshot.read_bytes()
    shutil.rmtree(files.home)
    with writing(files) as writer:
        writer.publish_if_outdated()
        writer.publish_tickets()
    assert files.analysts_snapshot.read_bytes() == published
    steps.settle_tickets(vision.project)
    assert vision.project.journal.read_text() == journal
    assert vision.column("select count(*) from reported") == [2]
