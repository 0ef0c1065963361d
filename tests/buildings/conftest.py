import pytest

from parti.buildings.example import example_house
from parti.buildings.voxelize import voxelize


@pytest.fixture(scope="session")
def house():
    return voxelize(example_house())
