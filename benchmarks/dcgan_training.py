"""An hour of the tuned DCGAN on the open buildings. A stopped run goes on."""

import argparse
import logging
import time

from benchmarks.building_sets import PITCH, volumes_folder
from benchmarks.common import CACHE
from parti.workflows.buildings import Reading
from parti.workflows.buildings_dataset import build_dataset
from parti.workflows.buildings_dcgan import train_dcgan

DATASET, RUN = CACHE / "dcgan" / "data", CACHE / "dcgan" / "run"


def train(minutes):
    build_dataset([volumes_folder("open")], DATASET, Reading(pitch=PITCH), test_share=0)
    return train_dcgan([DATASET], RUN, sets=["buildings"], minutes=minutes, clock=time.process_time)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60, help="of CPU time, over all sittings")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    print(train(parser.parse_args().minutes))
