"""The errors that commands turn into a message and an exit status."""

from os import PathLike


class InputError(ValueError):
    """A mistake that the user can mend. Commands print it and exit with status 2."""

    def __init__(self, where: str | PathLike[str], cause: str, fix: str) -> None:
        """`where` is the file and the place in it; `fix` is a whole sentence."""
        super().__init__(where, cause, fix)
        self.where, self.cause, self.fix = str(where), cause, fix

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}. {self.fix}"


class StageError(RuntimeError):
    """Holds the last lines that a command printed. Running it again may work."""


class BadInputError(StageError):
    """A stage refused a file or a param, and will again until that is mended."""


class NoDataError(Exception):
    """A stage has nothing to work on yet, which is no mistake. The message says what it lacks."""
