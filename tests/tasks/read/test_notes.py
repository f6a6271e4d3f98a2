import pytest

from tasks.project.problems import InputError
from tasks.read.notes import parse_note


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("a %%1.5%% b %% 2.5 %% c", "a  b  c"),
        ("a\n%%\n1.5\n\n```\n%%\nb", "a\n\n\n\n\n\nb"),
        ("a %% 1.5\n2.5 %% b", "a \n b"),
        ("74.9%%% or 79.4 %% b", "74.9% b"),
        ("a\n%% never closed\n1.5", "a\n\n"),
        ("`%%` 1.5 ``%%`` 2.5", "`%%` 1.5 ``%%`` 2.5"),
        ("5%% of it\n1.5", "5%% of it\n1.5"),
    ],
)
def test_obsidian_comments_are_hidden(typed, shown):
    note = parse_note(typed, "a.md")
    assert note.body == note.prose() == note.without_history() == shown


def test_percent_signs_in_fenced_code_hide_nothing():
    assert parse_note("```\n%%time\n```\n1.5 %% x %%", "a.md").body == "\n\n\n1.5 "


@pytest.mark.parametrize(
    "fields",
    [
        "title: {{title}}\nyear: {{date | format('YYYY')}}",
        'title: "{{title}}"\ndate: <% tp.date.now() %>',
        "title: <% tp.file.title %>: notes\n<%*\nlet a = {b: 1}\n%>",
        "{% for it in creators %}\n- {{it.name}}\n{% endfor %}",
    ],
)
def test_a_templates_placeholders_are_no_fields(fields):
    note = parse_note(f"---\nstatus: draft\n{fields}\n---\nWords.", "a.md")
    assert note.fields == {"status": "draft"}
    assert note.body.split("\n")[fields.count("\n") + 4 :] == ["Words."]


def test_a_real_mistake_beside_a_placeholder_is_still_reported():
    with pytest.raises(InputError, match=r"a\.md:3"):
        parse_note("---\ndate: {{date}}\ntitle: 'a' b: c\n---\n", "a.md")


def test_a_vault_with_templates_passes_the_check(lab):
    lab.write("record/templates/paper.md", "---\ntitle: {{title}}\ndate: {{date}}\n---\n{{body}}")
    assert lab.check() == ""
