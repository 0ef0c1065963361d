"""The paper's two LoRAs, weighted by whether a brief stresses the building's form or its setting."""

from dataclasses import dataclass

from parti.gardens.brief.prompt import subject_of, trigger_word
from parti.gardens.brief.record import Brief
from parti.gardens.brief.vocabulary import Vocabulary

# The paper gives "around 0.8" and 0.4 to 0.6, and the directions. The steps are ours.
_WEIGHTS = {
    "form": (
        0.85,
        0.4,
        "The brief stresses the building's form, so its LoRA rises and the environment's falls.",
    ),
    "balanced": (
        0.8,
        0.5,
        "The brief stresses neither form nor setting, so both LoRAs have their usual weights.",
    ),
    "setting": (0.8, 0.6, "The brief stresses the setting, so the environment's LoRA rises."),
}


@dataclass(frozen=True)
class Lora:
    name: str
    weight: float


@dataclass(frozen=True)
class LoraPlan:
    loras: tuple[Lora, Lora]  # the building's, then the environment's
    reason: str


def plan_loras(brief: Brief, vocabulary: Vocabulary) -> LoraPlan:
    building, environment, reason = _WEIGHTS[brief.emphasis]
    name = trigger_word(subject_of(brief, vocabulary), vocabulary)
    return LoraPlan((Lora(name, building), Lora(vocabulary.prompt.environment_lora, environment)), reason)
