"""The stock pipeline: plain float32 SAM and ZoeDepth from `transformers`, at their standard settings.

`python -m benchmarks.phr2_stock` measures the rows of `phr2_stock.csv` whose values are empty, at about
three CPU-minutes each. To add a picture, add a row with its path and `report`.
"""

import csv
import math
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import interpolate
from transformers import SamImageProcessorPil, SamModel, ZoeDepthForDepthEstimation, ZoeDepthImageProcessorPil

from benchmarks.common import DATA
from parti.compute.models import model_file, model_folder
from parti.formats.pictures import read_picture
from parti.images import depth, sam
from parti.images.parts import Parts, part_measures

TABLE = Path(__file__).with_suffix(".csv")


@cache
def models():
    def load(repository, network, processor):
        model_file(repository, "preprocessor_config.json")
        folder = model_folder(repository)
        return network.from_pretrained(folder), processor.from_pretrained(folder)

    return (
        load(sam.REPOSITORY, SamModel, SamImageProcessorPil),
        load(depth.REPOSITORY, ZoeDepthForDepthEstimation, ZoeDepthImageProcessorPil),
    )


@torch.inference_mode()
def stock_parts(picture):
    """The steps of the `mask-generation` pipeline, whose last one would need torchvision."""
    model, processor = models()[0]
    inputs = processor(picture, return_tensors="pt")
    sizes = inputs.original_sizes.tolist(), inputs.reshaped_input_sizes.tolist()
    embedding = model.get_image_embeddings(inputs.pixel_values)
    height, width = sizes[1][0]
    steps = (torch.arange(32) + 0.5) / 32
    masks, qualities = [], []
    for points in torch.cartesian_prod(steps * height, steps * width).flip(1).split(64):
        output = model(image_embeddings=embedding, input_points=points[None, :, None])
        logits = processor.post_process_masks(output.pred_masks, *sizes, binarize=False)[0].flatten(0, 1)
        quality = output.iou_scores.flatten()
        stability = (logits > 1).sum((1, 2)) / (logits > -1).sum((1, 2))
        good = (quality > 0.88) & (stability > 0.95)
        masks.append((logits[good] > 0).numpy())
        qualities.append(quality[good].numpy())
    kept = sam.without_duplicates(np.concatenate(masks), np.concatenate(qualities))
    return Parts.from_masks(np.array(kept, bool).reshape(-1, picture.height, picture.width))


@torch.inference_mode()
def stock_depth(picture):
    """Metres at each pixel. The processor's own last step would need torchvision."""
    model, processor = models()[1]
    metres = model(**processor(picture, return_tensors="pt")).predicted_depth
    top, left = (int(3 * math.sqrt(side / 2)) for side in (picture.height, picture.width))
    padded = interpolate(metres[None], (picture.height + 2 * top, picture.width + 2 * left), mode="bicubic")
    return padded[0, 0, top:-top, left:-left].numpy()


def stock_measures(picture):
    return depth.shares(depth.bands(stock_depth(picture))) | part_measures(stock_parts(picture), "sam")


def recorded():
    with TABLE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def save(rows):
    with TABLE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main():
    rows = recorded()
    for row in rows:
        if not row["sam_parts"]:
            measures = stock_measures(read_picture(DATA / "rated" / row["image"]))
            row.update({name: f"{value:.5g}" for name, value in measures.items()})
            save(rows)
            print(row, flush=True)


if __name__ == "__main__":
    main()
