import numpy as np
import pytest

from bardo_daemon.signals import similarity
from bardo_proto.model.explanation_pages import Plot
from tests.daemon.signals.clouds import explainer, links, result_of, rng, sphere

SIGNAL = "similarity-map"


@pytest.fixture
def without_umap(monkeypatch):
    monkeypatch.setattr(similarity, "_umap", lambda: None)


def derived(rows, **more):
    return result_of("similarity", rows, **more).findings[SIGNAL]


def checked(finding):
    from sklearn.manifold import trustworthiness  # slow to load, and every worker collects this

    points, plane = (np.array(finding.detail[key]) for key in ("points", "map"))
    assert finding.value == pytest.approx(trustworthiness(points, plane, n_neighbors=5))
    return points, plane


def test_without_umap_it_is_pca_and_says_so(without_umap):
    from sklearn.decomposition import PCA

    result = result_of("similarity", rng().normal(size=(260, 4)), page=(SIGNAL,))
    found = result.findings[SIGNAL]
    points, plane = checked(found)
    assert np.abs(plane) == pytest.approx(np.abs(PCA(2).fit_transform(points)))
    for words in (found.shown, found.note, found.rule, found.detail["method"], result.page.title):
        assert "PCA" in words and "UMAP" not in words
    assert found.value < 0.95 and len(found.shown) < 16 and len(found.note) < 90


def test_a_flat_cloud_is_mapped_faithfully_even_with_ties_and_repeats(without_umap):
    assert derived(sphere(2, 100, 0.1)).value == 1
    assert derived([[n % 5, n % 7] for n in range(100)]).value == 1
    assert derived([[0, 0], [1, 1]] * 30).value is None


def test_the_trail_ends_with_the_value(without_umap):
    rows = rng().normal(size=(45, 4))
    assert derived(rows, trail=True).trail == [derived(rows[:n]).value for n in (20, 30, 40, 45)]


def test_the_latest_is_marked_and_its_nearest_lead_to_their_ticks(without_umap):
    rows = rng().normal(size=(230, 3))
    rows[-1] = rows[99] + 1e-3
    found = explainer(rows)(SIGNAL)
    detail = found.detail
    assert links(found.page)[:2] == [f"tick/{found.sources[n]}" for n in (-1, 99)]
    [plot] = [block for block in found.page.blocks if isinstance(block, Plot)]
    _, nearest, latest = plot.series
    assert [*latest.x, *latest.y] == detail["map"][detail["point_of_position"][-1]]
    assert nearest.x[0] == pytest.approx(latest.x[0], abs=0.01)


@pytest.mark.timeout(600)
def test_umap_is_seeded_and_more_faithful_than_pca_to_a_curved_cloud(monkeypatch):
    pytest.importorskip("umap", reason="the extra `umap` is not installed")
    rows = sphere(3, 200, 0.02)
    result = result_of("similarity", rows, page=(SIGNAL,))
    found = result.findings[SIGNAL]
    checked(found)
    assert "UMAP" in found.shown and result.page.title.startswith("UMAP")
    similarity._drawn.cache_clear()
    assert derived(rows).detail == found.detail
    assert derived(np.repeat(rows[:12], 3, axis=0)).value > 0.5
    assert derived(np.outer(np.arange(30), [1, 2])).value > 0.9
    monkeypatch.setattr(similarity, "_umap", lambda: None)
    assert found.value > derived(rows).value + 0.05
