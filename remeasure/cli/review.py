"""`remeasure review`: review in a browser."""

from typing import Annotated

import typer

from remeasure.cli.output import say
from remeasure.cli.place import chosen_project

DEFAULT_PORT = 8765


def review(
    context: typer.Context,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 takes any free one.")
    ] = DEFAULT_PORT,
) -> None:
    """Serve the review pages on this machine, until Ctrl-C."""
    project = chosen_project(context)
    from remeasure.web.server import serve

    serve(project, port, lambda address: say(f"Reviewing at {address} (Ctrl-C stops it)."))
