import numpy as np

from parti.images import embedding, quick
from parti.taste.space import Block, Space
from parti.workflows.features import pictured_blocks


def test_a_large_study_keeps_the_weight_of_each_column_that_it_keeps(simulation):
    measures = Block("measures", ("mass", quick.MEASURES[0].name), simulation.values[:20, :2])
    vectors = simulation.rng.normal(size=(20, embedding.WIDTH)).astype(np.float16)
    whole, thinned = pictured_blocks(measures, vectors), pictured_blocks(measures, vectors[:, ::7], 7)
    assert np.array_equal(thinned[1].weights, whole[1].weights[::7])
    layout, content = (whole[1].weights[embedding.GROUPS[name]] for name in ("layout", "content"))
    assert layout.max() < content.min()
    mass, of_picture = Space(20, thinned).shares[:2]
    assert mass > 3 * of_picture
