import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from ranflow.learn.kriging import SHARED, krige


@pytest.mark.parametrize("count", [1, 16, 27])
def test_it_equals_scikit_learns_gaussian_process(count):
    rng = np.random.default_rng(0)
    a, b, *values = rng.normal(size=(4, 40, count))
    noise = rng.uniform(0.05, 0.5, a.shape)
    estimates, variance, roughness = krige(a, b, noise, np.array(values))
    kernel = Matern(nu=0.5) + ConstantKernel(SHARED)
    for point in range(len(a)):
        process = GaussianProcessRegressor(kernel, alpha=noise[point], optimizer=None)
        process.fit(np.column_stack([a[point], b[point]]), np.array(values)[:, point].T)
        mean, deviation = process.predict([[0, 0]], return_std=True)
        np.testing.assert_allclose(estimates[:, point], mean[0], atol=1e-3)
        assert variance[point] == pytest.approx(deviation[0, 0] ** 2, abs=1e-3)
        assert roughness[point] == pytest.approx(values[0][point] @ process.alpha_[:, 0], rel=1e-3)
