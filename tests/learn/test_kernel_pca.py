import numpy as np
import pytest
from sklearn import decomposition
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

from ranflow.learn import KernelPCA, kernel_pca


def correlated(rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_t(5, (rows, 3)) @ rng.normal(size=(3, 8)) + 0.3 * rng.normal(size=(rows, 8))
    return x / x.std(axis=0)


def exact_shares(x, gamma):
    values = decomposition.KernelPCA(kernel="rbf", gamma=gamma).fit(x).eigenvalues_
    return values / values.sum()


@parametrize_with_checks([KernelPCA()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("gamma", [1e-4, 0.01, 0.125, 2.0])
def test_share_is_at_most_half_a_point_below_exact(gamma):
    x = correlated(700)
    model = KernelPCA(0.9, gamma=gamma, random_state=0).fit(x)
    kept = model.explained_variance_ratio_
    assert kept.sum() >= 0.9 > kept[:-1].sum()
    assert -1e-5 < exact_shares(x, gamma)[: len(kept)].sum() - kept.sum() < 0.005


@pytest.mark.parametrize("gamma", [0.02, 2.0])
def test_components_of_new_rows_equal_scikit_learns(gamma):
    x, new = np.split(correlated(400), [300])
    ours = KernelPCA(0.9, gamma=gamma, tolerance=0, random_state=0).fit(x).transform(new)[:, :3]
    theirs = decomposition.KernelPCA(3, kernel="rbf", gamma=gamma, eigen_solver="dense").fit(x)
    theirs = theirs.transform(new)
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=2e-4)


@pytest.mark.parametrize("gamma", [0.02, 2.0, 1e4])
def test_fit_transform_equals_transform(gamma):
    model, x = KernelPCA(gamma=gamma, random_state=0), correlated(300)
    np.testing.assert_allclose(model.fit_transform(x), model.transform(x), atol=1e-5)


def test_rows_beyond_the_sample_count_in_the_shares(monkeypatch):
    monkeypatch.setattr(kernel_pca, "SAMPLE_ROWS", 300)
    x = correlated(1500)
    model = KernelPCA(gamma=0.02, random_state=0).fit(x)
    shares = model.transform(x).var(axis=0) / (1 - rbf_kernel(x, gamma=0.02).mean())
    np.testing.assert_allclose(model.explained_variance_ratio_, shares, rtol=1e-3)


def test_a_far_origin_and_repeated_rows_change_nothing():
    x = correlated(100)
    plain = KernelPCA(gamma=0.02, tolerance=0, random_state=0).fit(x)
    moved = KernelPCA(gamma=0.02, tolerance=0, random_state=0).fit(np.tile(x, (3, 1)) + 1e7)
    np.testing.assert_allclose(
        moved.explained_variance_ratio_, plain.explained_variance_ratio_, 1e-5
    )


def test_identical_rows_give_one_component_of_zeros():
    np.testing.assert_allclose(KernelPCA().fit_transform(np.ones((50, 3))), np.zeros((50, 1)))


def test_warns_when_the_landmarks_cannot_hold_the_variance():
    with pytest.warns(ConvergenceWarning, match="Lower gamma"):
        KernelPCA(gamma=50, max_landmarks=40).fit(correlated(500))


def test_max_landmarks_holds_where_the_sample_is_smaller(monkeypatch):
    monkeypatch.setattr(kernel_pca, "SAMPLE_ROWS", 200)
    model = KernelPCA(gamma=2, max_landmarks=300, random_state=0).fit(correlated(900))
    assert len(model.landmarks_) <= 300
