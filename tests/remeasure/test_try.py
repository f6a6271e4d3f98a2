from tests.tasks.runs.support import write_unmodified


def test_try_shows_each_arms_command_and_metrics_and_stores_nothing(lab):
    study = "arms: {Shallow: {depth: 2}, Deep: {depth: 8}}\nconfig: {epochs: 3}"
    write_unmodified(lab, "print('accuracy', 50 + int(sys.argv[1]))", study)
    first = lab.command("try", "s").out
    assert "    accuracy 52\n" in first
    assert "58" not in first
    tried = lab.command("try", "s", "--all")
    assert tried.status == 0
    for expected in ("train.py 2 1", "test accuracy: 52", "train.py 8 1", "test accuracy: 58"):
        assert expected in tried.out
    assert "epochs does not reach the command" in tried.out
    assert len(lab.unrun()) == 6
    assert not list(lab.project.home.glob("runs/*"))

    assert "accuracy: 52" not in lab.command("try", "studies/s.yaml", "--arm", "Deep").out
    assert 'Did you mean "Deep"?' in lab.command("try", "s", "--arm", "Deeep").err


def test_try_stops_at_a_crash_and_shows_the_outputs_end(lab):
    write_unmodified(lab, "print('Final score: 81')", "arms: [{depth: 2}, {depth: 8}]")
    tried = lab.command("try", "s", "--all")
    assert tried.status == 1
    assert "nothing in the command's output matches" in tried.out
    assert tried.out.count("Final score: 81") == 1


def test_try_stops_a_long_run_at_the_limit(lab):
    write_unmodified(lab, "time.sleep(600)")
    tried = lab.command("try", "s", "--limit", "1s")
    assert tried.status == 0
    assert "still running after 1 s, so its metrics were not read" in tried.out


def test_try_gives_a_studys_fault_and_runs_nothing(lab):
    write_unmodified(lab, "", "arms: [{depth: 2, norm: batch}]")
    tried = lab.command("try", "s")
    assert tried.status == 2
    assert "studies/s.yaml:2: trainer.command: The factor norm" in tried.err
    assert not (lab.project.home / "tries").exists()
