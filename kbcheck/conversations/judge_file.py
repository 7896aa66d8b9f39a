"""Finds and reads a judge file."""

from pathlib import Path

from kbcheck.config.conversations import STARTER_JUDGES, JudgeFile
from kbcheck.config.load import read_toml, validate
from kbcheck.domain.errors import InputError


def starters() -> dict[str, Path]:
    return {path.stem: path for path in sorted(STARTER_JUDGES.glob("*.toml"))}


def load_judge(choice: str, home: Path) -> JudgeFile:
    """The judge in a file relative to `home`, or the starter of that name."""
    own = home / Path(choice).expanduser()
    # `init` writes help-desk.toml. Once it is there, 'help-desk' means that edited copy.
    path = next((file for file in (own, Path(f"{own}.toml")) if file.is_file()), starters().get(choice))
    if path is None:
        raise InputError(
            f"There is no judge file {own}. Name a file or a starter ({', '.join(starters())}), "
            "or write one with `kbcheck conversations init`."
        )
    return validate(JudgeFile, {"name": path.stem} | read_toml(path), source=str(path), home=home)
