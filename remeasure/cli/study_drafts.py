"""`remeasure draft-study`: writes the study for a cell or a claim."""

from typing import Annotated

import typer

from remeasure.cli.arguments import chosen_project, command_for, shortest
from remeasure.cli.output import say


def draft_study(
    context: typer.Context,
    subject: Annotated[
        str, typer.Argument(metavar="CELL|CLAIM", help="A `cell_id`, or PAPER_ID/CLAIM_ID.")
    ],
    trainer: Annotated[
        str | None,
        typer.Option(
            help="lm_eval, hf_classification, hf_translation, translation or command. "
            "By default, it is chosen from the system, the dataset and the metric."
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(help="The checkpoint: a name on the Hugging Face hub, or a folder."),
    ] = None,
) -> None:
    """Draft the study that reruns a cell or tests a claim."""
    from tasks import steps
    from tasks.add.study_draft import write_study
    from warehouse.snapshots import reading

    project = chosen_project(context)
    steps.check(project, record_changes=False)
    with reading(project.warehouse) as reader:
        path, draft = write_study(project, reader, subject, trainer, model)
    say(f"Drafted {shortest(path)}.", style="bold")
    if draft.to_fill:
        keys = ", ".join(f"`{key}`" for key in dict.fromkeys(draft.to_fill))
        say(f"  Fill in {keys}, which remeasure could not work out.", style="yellow")
    for remark in draft.remarks:
        say(f"  {remark}")
    say(f"Next: {command_for(project)} plan")
