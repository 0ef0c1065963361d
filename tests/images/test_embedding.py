import subprocess
import sys

import numpy as np
import torch
from PIL import Image

from parti.compute.models import model_folder
from parti.images import embedding, score
from parti.images.backbone import REPOSITORY, Backbone


def test_the_forward_pass_is_that_of_transformers(facade):
    from transformers import Dinov2Model

    pixels = torch.from_numpy(np.array(facade(9, size=(126, 84))))
    values = (pixels / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    stock = Dinov2Model.from_pretrained(model_folder(REPOSITORY))
    with torch.inference_mode():
        expected = stock(values.permute(2, 0, 1)[None]).last_hidden_state[0]
        *_, last = Backbone(torch.float32).layers(pixels)
        found = last.cpu() * stock.layernorm.weight + stock.layernorm.bias
    torch.testing.assert_close(found, expected, atol=5e-3, rtol=1e-3)


def test_a_row_does_not_depend_on_the_batch(facade):
    pictures = [facade(2), Image.new("RGBA", (448, 5)), facade(20, size=(100, 300))]
    together, alone = embedding.embed(pictures), embedding.embed(pictures[2:])
    assert together.shape == (3, embedding.WIDTH)
    assert np.isfinite(together).all()
    np.testing.assert_array_equal(together[2:], alone)
    assert score.score(together)["liking"][2] == score.score(alone)["liking"][0]


def test_scores_agree_with_raters_at_the_extremes(parti, data):
    pairs = {"liking": "oasis-beauty", "complexity": "savoias-interiors"}
    for criterion, name in pairs.items():
        lines = (data / "rated" / name / "ratings.csv").read_text().splitlines()[1:]
        ordered = sorted((line.split(",") for line in lines), key=lambda cells: float(cells[1]))
        paths = [data / "rated" / name / cells[0] for cells in (ordered[0], ordered[-1])]
        low, high = parti("images", "score", *paths, "--json")
        assert list(low) == ["path", "liking", "complexity"]
        assert low[criterion] < 40 < 60 < high[criterion]


def test_more_windows_look_more_complex(facade):
    scores = score.score(embedding.embed([facade(0), facade(24)]))
    assert scores["complexity"][0] < scores["complexity"][1]


def test_the_shipped_files_hold_coefficients_for_this_embedding_and_no_more():
    for criterion in score.CRITERIA:
        for part in vars(score.shipped(criterion)).values():
            assert part.versions == {"embedding": embedding.VERSION}
    assert all(
        file.stat().st_size < 3 * 4 * embedding.WIDTH + 1000 for file in score.MODELS.glob("*.safetensors")
    )


def test_scoring_and_quick_measures_load_no_pytorch():
    code = "import sys, parti.workflows.images, parti.images.quick; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
