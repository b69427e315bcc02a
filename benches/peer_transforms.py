"""The same transforms from other libraries, each on one thread."""

import sprocket_ts as st
import torch
from aeon.transformations.collection import convolution_based as aeon
from aeon.transformations.collection.interval_based import QUANTTransformer
from sktime_cython.transformations import rocket as cython

torch.set_num_threads(1)


class Cython:
    """sktime-cython's pair of functions as an estimator."""

    def __init__(self, fit, transform):
        self._fit = fit
        self._transform = transform

    def fit(self, X):
        self.parameters = self._fit(X, random_state=0)
        return self

    def transform(self, X):
        return self._transform(X, self.parameters)


# For each of our transforms, what makes each peer's.
PEERS = {
    st.Rocket: {"aeon": aeon.Rocket},
    st.MultiRocket: {
        "aeon": aeon.MultiRocket,
        "sktime-cython": lambda: Cython(cython.multirocket_fit, cython.multirocket_transform),
    },
    st.Hydra: {"aeon": aeon.HydraTransformer},
    st.MiniRocket: {
        "aeon": aeon.MiniRocket,
        "sktime-cython": lambda: Cython(cython.rocket_fit, cython.rocket_transform),
    },
    st.Quant: {"aeon": QUANTTransformer},
}
