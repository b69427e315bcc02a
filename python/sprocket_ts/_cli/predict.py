"""The `predict` command."""

import argparse
import sys

from .._models import Classifier
from .._windowed import WindowedClassifier
from .models import open_model, outputs
from .reading import check_channel_order, read_unlabelled
from .report import print_classes, print_values, printable
from .timelines import print_timelines


def predict(args: argparse.Namespace) -> None:
    model = open_model(args.model, args)
    data = read_unlabelled(args.data, args, model)
    if model.n_channels_ > 1:
        check_channel_order(data, model.channel_names_, args.model, args)
    if isinstance(model, WindowedClassifier):
        print_timelines(model, data)
    elif isinstance(model, Classifier):
        print_classes(data.ids, outputs(model, data), model.classes_)
    else:
        print_values(data.ids, outputs(model, data))
    if data.channels and not model.channel_names_ and not args.channels:
        print(printable(f"sprocket-ts: channels: {', '.join(data.channels)}"), file=sys.stderr)
