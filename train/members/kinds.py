"""The table of kinds: the class that fits each. `humor.members.kinds` has the class that scores it."""

from train.members.encoder import EncoderFitter
from train.members.fitter import Fitter
from train.members.lightgbm import LightGbmFitter
from train.members.nbsvm import NbSvmFitter

KINDS: dict[str, type[Fitter]] = {
    "encoder": EncoderFitter,
    "nbsvm": NbSvmFitter,
    "lightgbm": LightGbmFitter,
}
