"""The `sprocket-ts` command."""

import io
import os
import sys
from collections.abc import Sequence

from .errors import one_line
from .evaluate import evaluate
from .fit import fit
from .options import parse_options
from .predict import predict

_COMMANDS = {"fit": fit, "predict": predict, "evaluate": evaluate}


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    args = parse_options(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _COMMANDS[args.command](args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has what it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        print("sprocket-ts:", one_line(error), file=sys.stderr)
        return 1
    return 0
