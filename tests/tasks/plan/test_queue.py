def study(name, factor, extra=""):
    arms = f"{{a: {{{factor}: 1}}, b: {{{factor}: 2}}}}"
    return f"id: {name}\narms: {arms}\ntrainer: {{command: [train]}}\n{extra}"


def test_priority_first_then_every_studys_next_look_with_arms_side_by_side(lab):
    lab.write("studies/a.yaml", study("long", "x", "seeds: 4"))
    lab.write("studies/b.yaml", study("short", "y"))
    lab.write("studies/c.yaml", study("urgent", "z", "seeds: 1\npriority: 1"))
    order = " ".join(f"{run.study_id[0]}{run.seed}{run.arm}" for run in lab.plan())
    assert order == "u1a u1b l1a l1b l2a l2b l3a l3b s1a s1b s2a s2b s3a s3b l4a l4b"


def test_a_run_that_two_studies_ask_for_trains_once_and_serves_both(lab):
    lab.write("studies/a.yaml", study("one", "x"))
    lab.write("studies/b.yaml", study("two", "x"))
    assert len(lab.plan()) == 6
    lab.measure({"a": [1, 2, 3], "b": [4, 5, 6]}, study="one")
    assert lab.plan() == []
    lab.check()
    assert lab.column("select sum(value) from measured group by study_id") == [21, 21]


def test_results_of_an_earlier_config_are_kept_but_not_reused(lab):
    lab.write("studies/a.yaml", study("one", "x"))
    lab.measure({"a": [1, 2, 3], "b": [4, 5, 6]}, study="one")
    lab.write("studies/a.yaml", study("one", "x", "config: {epochs: 2}"))
    assert len(lab.plan()) == 6
    lab.check()
    assert lab.rows("select distinct study_id, ran_for from measured") == [
        {"study_id": None, "ran_for": "one"}
    ]


def test_nothing_is_planned_for_a_broken_study_or_over_a_broken_result(lab):
    lab.write("studies/a.yaml", study("one", "x", "seeds: 1"))
    first, second = lab.plan()
    lab.write(f"results/{first.run_id}.json", '{"status": ')
    assert lab.plan() == [second]
    lab.write("studies/a.yaml", study("one", "x", "seeds: some"))
    assert lab.plan() == []
