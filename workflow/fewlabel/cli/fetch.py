"""`fewlabel fetch`."""

import logging
from argparse import Namespace

from fewlabel.ingest.downloads.locate import locate
from fewlabel.ingest.downloads.sources import RESOURCE
from fewlabel.pipeline.loading import load_config, look_up, read_overlay
from fewlabel.pipeline.plan import Plan
from fewlabel.text.encoders import hub
from fewlabel.text.encoders.encoder import Encoder


def main(options: Namespace) -> int:
    """Download the data and encoders that a run needs, and print their paths."""
    logging.getLogger("fewlabel").addHandler(logging.StreamHandler())
    logging.getLogger("fewlabel").setLevel(logging.INFO)
    overlay = read_overlay(options.config) if options.config else {}
    resources, encoders = list(options.resources), [Encoder(name=name) for name in options.encoder]
    if options.config:
        plan = Plan(overlay)
        for file in plan.references():
            if file.startswith(RESOURCE):
                resources.append(file.removeprefix(RESOURCE))
        for stage in plan.stages.values():
            if isinstance(stage, Encoder) and not stage.folder:
                encoders.append(stage)
    elif not (resources or encoders):
        encoders = [Encoder()]
    for name in dict.fromkeys(resources):
        print(f"{name}: {locate(look_up(load_config(overlay).sources, name, 'fewlabel fetch'))}")
    for encoder in encoders:
        # The texts' language chooses between the defaults, and is not known here.
        for name in [encoder.name] if encoder.name else hub.PINNED:
            print(f"{name}: {hub.download(name, encoder.revision_of(name))}")
    return 0
