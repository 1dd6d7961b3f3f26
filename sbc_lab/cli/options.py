"""What the subcommands' options share."""

from collections.abc import Iterator
from contextlib import contextmanager

from sbc_lab.common.errors import InputError


@contextmanager
def encoding_named(option: str) -> Iterator[None]:
    """Let a request for an argument, such as `encoding=`, name its option here."""
    try:
        yield
    except InputError as error:
        message = str(error).replace("overwrite=True", "--overwrite")
        for argument, flag in (("encoding=", option), ("column=", "--column")):
            message = message.replace(f"{argument}'", f"{flag} '").replace(argument, flag)
        raise InputError(message) from error
