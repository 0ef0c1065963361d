"""Atlases a second that the DCGAN trains on under each preset, in alternating rounds of whole steps."""

import argparse
import statistics
import time

import torch

from benchmarks.common import show
from parti.buildings.dcgan.contest import Contest
from parti.buildings.dcgan.examples import Example
from parti.buildings.dcgan.presets import PRESETS
from parti.buildings.example import example_house
from parti.buildings.voxelize import voxelize
from parti.compute.device import best_device, fast_precision
from parti.compute.training import Schedule, train

ROUNDS, STEPS = 6, 4


def rate(contest, seed, clock):
    """Reading the batch, both updates and the moving average count; sheets and checkpoints do not."""
    schedule = Schedule(STEPS, clock=clock)
    outcome = train(
        contest, contest.optimisers, contest.turns, schedule, seed=seed, label="", average=contest.average
    )
    return STEPS * contest.preset.batch / outcome.seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    clock = time.process_time if parser.parse_args().cpu_time else time.perf_counter
    house = voxelize(example_house(), 0.2)
    examples = [Example(house.window((0, 0, 0)), house)] * 48
    contests = {name: Contest(preset, examples, plain=False, seed=0) for name, preset in PRESETS.items()}
    rounds = [{name: rate(each, seed, clock) for name, each in contests.items()} for seed in range(ROUNDS)]
    rates = {name: statistics.median(each[name] for each in rounds[1:]) for name in contests}  # one warms up
    show(
        f"Training on {best_device()}, {torch.get_num_threads()} threads, tuned in {fast_precision()}",
        ["preset", "batch", "atlases a second", "ratio"],
        [[name, PRESETS[name].batch, rates[name], rates[name] / rates["paper"]] for name in contests],
    )


if __name__ == "__main__":
    main()
