"""The `predict` command."""

import argparse
import sys

from .._models import Classifier
from .models import open_model, outputs
from .reading import check_channel_order, read_unlabelled
from .report import print_classes, print_values, printable


def predict(args: argparse.Namespace) -> None:
    model = open_model(args.model, args)
    data = read_unlabelled(args.data, args, model)
    if model.n_channels_ > 1:
        check_channel_order(data, model.channel_names_, args.model, args)
    found = outputs(model, data)
    if data.channels and not model.channel_names_ and not args.channels:
        print(printable(f"sprocket-ts: channels: {', '.join(data.channels)}"), file=sys.stderr)
    if isinstance(model, Classifier):
        print_classes(data.ids, found, model.classes_)
    else:
        print_values(data.ids, found)
