"""The `tanglebank` command: Snakemake with this package's workflow."""

import sys
from importlib.metadata import files
from pathlib import Path

from snakemake.cli import main as snakemake

from tanglebank import __version__

SHIPPED = ("configs/", "profiles/")


def main() -> None:
    arguments, root = sys.argv[1:], workflow_folder()
    if arguments == ["--version"]:
        print(__version__)
        return
    snakemake(["--snakefile", str(root / "Snakefile"), *(_found(each, root) for each in arguments)])


def workflow_folder() -> Path:
    """The checkout that holds this package, or else where the installer put the workflow."""
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "workflow_scripts" / "tanglebank").is_dir():
        return checkout
    snakefile = next(path for path in files("tanglebank") or () if path.name == "Snakefile")
    return Path(snakefile.locate()).resolve().parent


def _found(argument: str, root: Path) -> str:
    """`configs/paper.yaml` or `profiles/slurm` is the workflow's, unless the user has their own."""
    shipped = argument.startswith(SHIPPED) and (root / argument).exists()
    return str(root / argument) if shipped and not Path(argument).exists() else argument
