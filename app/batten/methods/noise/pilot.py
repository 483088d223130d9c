"""What the search for noise asks of a method."""

from abc import ABC, abstractmethod

from batten.design.frame.model_frame import ModelFrame
from batten.methods.curves import FittedCurve
from batten.methods.noise.generalised import CurveBasis, GeneralisedFit


class Pilot(ABC):
    """A method's fits that choose their own smoothness, if it has any to choose. The noise is read from these, so
    that it is the same whichever smoothness is asked for."""

    @property
    def chooses(self) -> bool:
        """Whether the `textbook` fit is one of them."""
        return True

    @abstractmethod
    def textbook(self, frame: ModelFrame) -> FittedCurve:
        """The fit that was asked for, to independent rows."""

    def spares_textbook(self, frame: ModelFrame) -> bool:
        """Whether that fit is too large to keep, for the little chance that it is wanted once there is another."""
        return False

    @abstractmethod
    def fit(self, frame: ModelFrame) -> FittedCurve:
        """To independent rows."""

    @abstractmethod
    def basis(self, frame: ModelFrame, df: float) -> CurveBasis | None:
        """One that can hold a fit of that df."""

    @abstractmethod
    def like(self, fit: GeneralisedFit, frame: ModelFrame) -> FittedCurve:
        """To independent rows, with that fit's df."""

    def resized(self, fit: GeneralisedFit, frame: ModelFrame) -> CurveBasis:
        """A basis that suits this fit better, or its own."""
        return fit.basis

    def shortfall(self, independent: FittedCurve, start: GeneralisedFit) -> float:
        """How much better the log restricted likelihood of independent rows is than the basis can show."""
        return 0.0
