"""The `fit` command."""

import argparse
from pathlib import Path

from .errors import CommandError
from .models import model_name, set_threads, train
from .reading import read_labelled
from .report import printable


def fit(args: argparse.Namespace) -> None:
    output = Path(args.output)
    if not output.parent.is_dir():
        raise CommandError(f"there is no folder {output.parent} to save the model in")
    if output.exists() and Path(args.train).exists() and output.samefile(args.train):
        raise CommandError("the model would overwrite the training data; give -o another path")
    data = read_labelled(args.train, args, args.regression)
    model = train(args, data)
    set_threads(model, n_jobs=-1, verbose=False)
    model.save(output, channel_names=data.channels)

    cases = f"{len(data.ids)} cases"
    if args.width is not None:
        cases = f"windows of {args.width} steps in {len(data.ids)} recordings"
    kind = "regression" if data.has_real_targets() else f"{len(model.classes_)} classes"
    channels = ", ".join(data.channels) if data.channels else model.n_channels_
    print(printable(f"saved {output}: {model_name(args)}, {cases}, {kind}, channels: {channels}"))
    if data.unused:
        print(printable(f"columns not used: {', '.join(data.unused)}"))
