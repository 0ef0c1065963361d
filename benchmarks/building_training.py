"""Train the shipped building model, and the two that it is compared with. A stopped run goes on."""

import logging
import shutil
import time

from benchmarks.building_sets import volumes_folder
from benchmarks.common import CACHE
from parti.buildings.flow.model import SHIPPED
from parti.workflows.buildings_train import Training, train_model

MODELS = CACHE / "flow"
STAGES = {
    "procedural-only": {"minutes": 45, "rate": 0.002, "seed": 3},
    "flow-60min": {"minutes": 15, "rate": 0.0012, "seed": 1, "real_share": 0.25},
    "shipped": {"minutes": 80, "rate": 0.0014, "seed": 2, "real_share": 0.2},
}


def main():
    start = None
    for name, settings in STAGES.items():
        real = [volumes_folder("open")] if "real_share" in settings else []
        model = MODELS / f"{name}.safetensors"
        train_model(real, model, Training(start=start, manner=0.3, clock=time.process_time, **settings))
        start = model
    shutil.copyfile(start, SHIPPED)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main()
