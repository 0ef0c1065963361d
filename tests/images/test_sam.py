import numpy as np
import pytest
import torch
from PIL import Image
from transformers import SamConfig, SamImageProcessorPil, SamModel

from parti.compute.models import model_folder
from parti.images import sam
from parti.images.sam_decoder import Decoder
from parti.images.sam_encoder import GRID, Axis, Encoder, input_size
from parti.images.sam_runtime import Dense
from parti.images.sam_sketch import Canvas

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(autouse=True)
def without_gradients():
    with torch.inference_mode():
        yield


@pytest.fixture(scope="module")
def stock():
    return SamModel.from_pretrained(model_folder(sam.REPOSITORY))


def test_the_decoder_gives_stock_sams_scores_and_masks(stock):
    embedding = 0.15 * torch.randn(1, 256, GRID, GRID, generator=torch.Generator().manual_seed(0))
    points = torch.tensor([[100.0, 700.0], [512.0, 40.0]])
    expected = stock(image_embeddings=embedding, input_points=points[None, :, None])
    decoder = Decoder(stock)
    tokens = decoder.tokens(embedding[0].permute(1, 2, 0))
    answers, features = decoder.answer(points, [tokens, tokens])
    assert torch.allclose(
        torch.stack([answer.quality for answer in answers]), expected.iou_scores[0], atol=1e-3
    )
    drawn = decoder.draw(answers[1], 2, tokens).view(GRID, GRID, 4, 4).transpose(1, 2).reshape(256, 256)
    assert torch.allclose(drawn, expected.pred_masks[0, 1, 2], atol=1e-2)
    sketched = decoder.sketch(answers[0], features[0]).view(3, GRID, GRID)
    assert torch.allclose(sketched, expected.pred_masks[0, 0, :, 1::4, 1::4], atol=1e-2)


def test_the_encoder_is_sams_own_where_no_padding_is_left_out():
    """On a narrow random network: the real one takes twenty seconds."""
    torch.manual_seed(0)
    narrow = {"hidden_size": 16, "mlp_dim": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    model = SamModel(SamConfig(vision_config={**narrow, "global_attn_indexes": [1]})).eval()
    for parameter in model.vision_encoder.parameters():
        parameter.normal_(0, 0.3)
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (95, 100, 3), np.uint8))
    expected = model.get_image_embeddings(SamImageProcessorPil()(picture, return_tensors="pt").pixel_values)
    assert torch.allclose(
        Encoder(model, torch.float32).embed(picture), expected[0].permute(1, 2, 0), atol=1e-3
    )


@pytest.mark.parametrize("pixels", [1, 16, 500, 768, 975, 992, 1008, 1009, 1024])
@pytest.mark.parametrize("stride", [1, 4])
def test_bands_cover_every_row_and_never_mix_picture_with_padding(pixels, stride):
    axis = Axis.cut(pixels, torch.device("cpu"), range(0, GRID, stride))
    assert axis.source.bincount().tolist() == axis.counts.tolist()
    assert axis.source[axis.kept].tolist() == list(range(len(axis.kept)))
    assert torch.equal(16 * axis.kept[axis.source] < pixels, 16 * torch.arange(GRID) < pixels)


def test_a_lone_odd_token_is_among_the_first_prompts(stock):
    embedding = torch.zeros(GRID, GRID, 256)
    embedding[21, 33] = 0.3
    canvas = Canvas(Decoder(stock), embedding, (1024, 1024))
    chosen = canvas.distinct_points(600)
    assert len(set(chosen)) == 600
    assert canvas.points[chosen[1]].tolist() == [33 * 16, 21 * 16]


def test_the_better_of_two_masks_with_nearly_one_box_is_kept():
    masks = np.zeros((3, 40, 40), bool)
    masks[0, :20, :20] = masks[1, :21, :21] = masks[2, :10, :10] = True
    assert [mask.sum() for mask in sam.without_duplicates(masks, [0.9, 0.99, 0.95])] == [441, 100]


def test_a_thin_picture_keeps_a_row_of_pixels():
    assert input_size(Image.new("RGB", (5000, 1))) == (1024, 1)


@pytest.mark.parametrize("gelu", [False, True])
def test_a_dense_layer_is_the_plain_one_on_any_number_of_tokens(gelu):
    torch.manual_seed(0)
    plain = torch.nn.Sequential(torch.nn.Linear(48, 80), torch.nn.GELU() if gelu else torch.nn.Identity())
    dense = Dense(plain[0], torch.float32, gelu)
    for inputs in (torch.randn(1, 48), torch.randn(30, 70, 48).transpose(0, 1)):
        assert torch.allclose(dense(inputs), plain(inputs), atol=1e-5)
