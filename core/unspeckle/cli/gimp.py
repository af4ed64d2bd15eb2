"""`unspeckle gimp`: install, uninstall and doctor."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from unspeckle.install.doctor import Finding

plugin_dir_option = click.option(
    "--plugin-dir",
    "plugin_dirs",
    multiple=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Use this folder instead of searching. GIMP lists its own under Preferences > Folders > Plug-ins.",
)


@click.group()
def gimp() -> None:
    """Add the filters to GIMP, remove them, or find out why they are missing."""


@gimp.command()
@plugin_dir_option
@click.option(
    "--gimp-version",
    type=click.Choice(["2.10", "3"]),
    help="Which GIMP reads --plugin-dir, if its path does not tell.  [default: 3]",
)
def install(plugin_dirs: tuple[Path, ...], gimp_version: str | None) -> None:
    """Add the filters to every GIMP found, compile them and try them on a sample."""
    from unspeckle.install import doctor, folders, plugin, programs, speed_up, trial
    from unspeckle_hosts.client import Failure

    if gimp_version and not plugin_dirs:
        raise click.UsageError("--gimp-version describes --plugin-dir, which is missing.")
    with _file_errors():
        gimps = [] if plugin_dirs else programs.find_gimps()
        for found in gimps:
            click.echo(f"Found {found}.")
            if folders.is_supported(found.version):
                programs.make_first_profile(found)
        major = int(gimp_version[0]) if gimp_version else None
        named = [folders.named_folder(path, major) for path in plugin_dirs]
        targets = named or folders.find_plugin_folders()
        refusals = []
        for target in targets:
            try:
                written = plugin.write_plugin(target.path, gimp_major=target.gimp_major)
            except OSError as error:
                cure = "Put that right and run this again, or choose another folder with --plugin-dir."
                refusals.append(doctor.Problem(f"The plug-in could not be written: {error}", cure))
            else:
                click.echo(f"Installed the plug-in for GIMP {target.gimp_major} in {written}")
        folders.remember([target.path for target in named])
        if not gimps and not targets:
            click.echo(
                "No GIMP was found, so only the command and the library are installed. "
                "Once you have GIMP, start it once and run `unspeckle gimp install`."
            )

        with _clock("Compiling the filters, which is done once and can take a few minutes"):
            speed_up.compile_everything()
        picture = folders.comparison_picture()
        try:
            trial.save_comparison(*trial.clean_sample(), picture)
        except Failure as error:
            refusals.append(doctor.broken_worker(error))
        else:
            click.echo(f"Cleaned a sample scan. Before and after: {picture}")
        with _clock("Checking that GIMP loads the filters") if gimps else nullcontext():
            findings = [finding for found in gimps for finding in doctor.check_gimp(found, targets)]
    has_problems = _report([*refusals, *findings])
    if refusals:
        sys.exit(1)
    if targets:
        opening = "Once that is put right, restart" if has_problems else "Done. Restart"
        click.echo(f"\n{opening} GIMP, open a picture, and choose Filters > Enhance > Clean Up Specks.")


@gimp.command()
@plugin_dir_option
def uninstall(plugin_dirs: tuple[Path, ...]) -> None:
    """Remove the plug-in from GIMP. Only files that `install` wrote are deleted."""
    from unspeckle.install import folders, plugin

    with _file_errors():
        targets = [folders.named_folder(path) for path in plugin_dirs] or folders.find_plugin_folders()
        emptied = [target.path for target in targets if plugin.remove_plugin(target.path)]
        folders.remember([])
        folders.comparison_picture().unlink(missing_ok=True)
        with suppress(OSError):
            folders.data_folder().rmdir()
    for path in emptied:
        click.echo(f"Removed the plug-in from {path}")
        if (path / plugin.FOLDER).exists():
            click.echo(f"Kept {path / plugin.FOLDER}: it holds files that are not Unspeckle's.")
    if not emptied:
        click.echo("The plug-in was not installed in any folder that was searched.")
    click.echo(f"The command and the library are in {sys.prefix}")


@gimp.command()
@plugin_dir_option
def doctor(plugin_dirs: tuple[Path, ...]) -> None:
    """Check the installation, starting each GIMP without a window, and say how to cure what is wrong."""
    from unspeckle.install import folders, programs
    from unspeckle.install.doctor import examine

    with _file_errors():
        gimps = [] if plugin_dirs else programs.find_gimps()
        targets = [folders.named_folder(path) for path in plugin_dirs] or folders.find_plugin_folders()
        click.echo(f"Python: {sys.executable}")
        for found in gimps:
            click.echo(f"Found {found}.")
        for target in targets:
            click.echo(f"Plug-in folder: {target.path}")
        findings = list(examine(gimps, targets))
    if _report(findings):
        sys.exit(1)
    click.echo("No problem found. After restarting GIMP, look under Filters > Enhance.")


def _report(findings: "Sequence[Finding]") -> bool:
    """Print them, and return whether any is a problem."""
    from unspeckle.install.doctor import Problem

    for finding in findings:
        if isinstance(finding, Problem):
            click.echo(f"\n{click.style('Problem:', fg='red', bold=True)} {finding.cause}")
            click.echo(f"{click.style('Cure:', bold=True)} {finding.cure}")
        else:
            click.echo(finding.reason)
    return any(isinstance(finding, Problem) for finding in findings)


@contextmanager
def _clock(work: str) -> Iterator[None]:
    """Name work of unknown length and, on a terminal, count its seconds to show that it is alive."""
    from tqdm import tqdm

    click.echo(f"{work}.")
    finished = threading.Event()

    def tick() -> None:
        with tqdm(bar_format="{elapsed}", disable=None, leave=False) as clock:
            while not finished.wait(1):
                clock.refresh()

    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise click.ClickException(str(error)) from error
