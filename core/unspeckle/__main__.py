"""The `unspeckle` command's process."""

from unspeckle.cli.main import unspeckle


def main() -> None:
    unspeckle(prog_name="unspeckle")


if __name__ == "__main__":
    main()
