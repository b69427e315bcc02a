"""Pictures of predictions, and of why they were made. Each takes an `Axes`, or makes one, and returns it.

It needs the extra `plot`.
"""

from ._alignments import alignment
from ._explanations import importance, importance_by_frequency, prototypes, variance_curve
from ._predictions import confusion_matrix, timeline

__all__ = [
    "alignment",
    "confusion_matrix",
    "importance",
    "importance_by_frequency",
    "prototypes",
    "timeline",
    "variance_curve",
]
