"""A trained model: its file, and a whole building from it."""

import copy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from parti.buildings.flow.mending import mended
from parti.buildings.flow.network import Network
from parti.buildings.flow.sampling import Sampler, Start
from parti.buildings.massing.massing import Massing
from parti.buildings.volume import Labels
from parti.compute.device import best_device, fast_precision
from parti.compute.training import checksum
from parti.errors import PartiError

SHIPPED = Path(__file__).parents[1] / "models" / "flow.safetensors"
_FORMAT = "parti-building-flow 1"


@dataclass(frozen=True)
class Model:
    """`real` says how far its buildings follow the real ones that it learned from, and not the procedural."""

    network: Network
    real: float

    @classmethod
    def of(cls, network: Network, real: float) -> "Model":
        """A copy that is ready to generate, and rounded as its file will be."""
        return cls(
            copy.deepcopy(network).requires_grad_(False).half().to(best_device(), fast_precision()), real
        )

    def generate(
        self,
        massing: Massing,
        seed: int,
        strangeness: float = 0.3,
        start: Start | None = None,
        *,
        mend: bool = True,
    ) -> Labels:
        """The labels of a building in this massing."""
        labels = Sampler(self.network, self.real, 0.94 + 0.12 * strangeness).fill(massing, seed, start)
        return mended(labels, massing, start.kept if start else None) if mend else labels


def model_bytes(network: Network, real: float) -> bytes:
    weights = {name: weight.half().cpu() for name, weight in network.state_dict().items()}
    weights["real"] = torch.tensor(real)
    return save(weights | {"crc32": torch.tensor(int(checksum(weights)))}, {"format": _FORMAT})


def read_network(path: Path) -> tuple[Network, float]:
    """The network in full precision, and its model's `real`."""
    try:
        with safe_open(path, "pt") as file:
            found = (file.metadata() or {}).get("format", "")
            weights = {name: file.get_tensor(name) for name in list(file.keys())}
        if found != _FORMAT:
            newer = found.startswith(_FORMAT[:-1])
            problem = "was saved by a newer Parti. Update Parti" if newer else "is not a building model"
            raise PartiError(f"{path} {problem}. `parti buildings train` makes one.")
        if int(weights.pop("crc32")) != int(checksum(weights)):
            raise SafetensorError("checksum")
        real = float(weights.pop("real"))
        with torch.device("meta"):
            network = Network()
        network.load_state_dict(weights, assign=True)
    except OSError as error:
        raise PartiError(
            f"The model {path} cannot be opened. If it was moved, name it with --model."
        ) from error
    except (SafetensorError, RuntimeError, KeyError) as error:
        raise PartiError(f"The model {path} is damaged. Put back a copy of it, or train it again.") from error
    return network.float(), real


@lru_cache(maxsize=2)
def open_model(path: Path | None = None, digest: str = "") -> Model:
    """The model in a file, or the shipped one. `digest` tells apart the files that have had this path."""
    return Model.of(*read_network(path or SHIPPED))
