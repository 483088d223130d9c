"""Weights on a 0/1 response that count no rows."""

from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest


def survey_weights(frame: ModelFrame, request: FitRequest) -> bool:
    y, w = frame.likelihood.y, frame.likelihood.w
    return bool(frame.family.binary and not request.noise.plain and w.min() >= 100 and not (y % 1).any())
