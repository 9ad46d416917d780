"""The error that a user's files, params or arguments can cause."""

from os import PathLike


class InputError(ValueError):
    """A mistake that the user can mend. Commands print it and exit with status 2."""

    def __init__(self, where: str | PathLike[str], cause: str, fix: str) -> None:
        """`where` is the file and the place in it; `fix` is a whole sentence."""
        super().__init__(where, cause, fix)
        self.where, self.cause, self.fix = str(where), cause, fix

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}. {self.fix}"
