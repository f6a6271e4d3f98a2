"""Downloads one file of a named corpus or test set."""

from pathlib import Path

from tasks.project.problems import InputError

_REFUSALS = (401, 403, 404, 410)


class DownloadInterrupted(InputError):
    """A download failed in a way that may pass, so it is worth another try."""


def download(url: str, name: str, folder: Path) -> Path:
    """The file, in a subfolder of `folder`. `name` is the corpus's."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        # The checksum is of the text and not of its compression, so the caller verifies it.
        return Path(pooch.retrieve(url, known_hash=None, path=folder / "download"))
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        raise (InputError if status in _REFUSALS else DownloadInterrupted)(
            f"{name} cannot be downloaded from {url} ({type(error).__name__}). Set "
            f"`corpora` in remeasure.toml to a folder that holds {name}/."
        ) from None
