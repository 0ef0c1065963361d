"""An hour of the tuned DCGAN on the open buildings. A stopped run goes on."""

import logging
import time

from benchmarks.building_sets import PITCH, volumes_folder
from benchmarks.common import CACHE
from parti.workflows.buildings import Reading
from parti.workflows.buildings_dataset import build_dataset
from parti.workflows.buildings_dcgan import train_dcgan

CPU_MINUTES = 60
DATASET, RUN = CACHE / "dcgan" / "data", CACHE / "dcgan" / "run"


def train():
    build_dataset([volumes_folder("open")], DATASET, Reading(pitch=PITCH), test_share=0)
    return train_dcgan([DATASET], RUN, sets=["buildings"], minutes=CPU_MINUTES, clock=time.process_time)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    print(train())
