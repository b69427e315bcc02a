"""Why a model decides as it does, and the measures of the theory of ROCKET."""

from ._explain import explain
from ._prototypes import nearest_prototypes
from ._theory import (
    coherence,
    coherence_bound,
    effective_dimension,
    lipschitz_bound,
    mutual_coherence,
    noise_sensitivity,
    shift_sensitivity,
    sparsity,
    variance_curve,
)

__all__ = [
    "coherence",
    "coherence_bound",
    "effective_dimension",
    "explain",
    "lipschitz_bound",
    "mutual_coherence",
    "nearest_prototypes",
    "noise_sensitivity",
    "shift_sensitivity",
    "sparsity",
    "variance_curve",
]
