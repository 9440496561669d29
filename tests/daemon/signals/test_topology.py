import csv
import itertools
import math

import msgspec
import numpy as np
import pytest
from gudhi.hera import wasserstein_distance
from scipy.spatial.distance import cdist

from bardo_daemon.signals import topology_shape
from bardo_daemon.signals.persistent_homology import simplex_counts
from bardo_proto.model.signals import SIGNALS
from bardo_sim.life_stream import Simulation
from tests.daemon.signals.clouds import explainer, links, named, result_of, rng, sphere, tables

MAP, COUNT = "market-structure-map", "feature-count"
NEAR, RATE = "observation-neighborhood", "structure-change-rate"


def derived(rows, **more):
    return result_of("topology", rows, **more).findings


def prices(values):
    return [{"price": float(value)} for value in values]


def walk(count, seed=0):
    """With flat stretches."""
    steps = rng(seed).normal(0, 1e-3, count) * (np.arange(count) % 70 < 40)
    return 1800 * np.exp(steps.cumsum())


def two_clusters(count):
    return rng().normal(size=(count, 3)) + np.outer(np.arange(count) % 2, [14, 0, 0])


def finite_pairs(points):
    from ripser import ripser  # slow to load, and every worker collects this file

    found = ripser(cdist(points, points), maxdim=2, distance_matrix=True)["dgms"]
    return [pairs[np.isfinite(pairs[:, 1])] for pairs in found]


CLOUDS = {
    "a full window": rng().normal(size=(260, 2)),
    "a circle": sphere(2, 90, 0.1),
    "a sphere": sphere(3, 80, 0.1),
    "a thinned sphere": sphere(3, 250, 0),
    "a lattice": rng().permutation([*itertools.product(range(4), repeat=3)]),
    "nine features": rng().random((70, 9)),
    "a price": prices(walk(110)),
    "the fewest": rng().normal(size=(20, 2)),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_the_distance_and_the_diagram_match_ripser_and_hera(name):
    found = derived(CLOUDS[name])
    detail = found[RATE].detail
    now, before = finite_pairs(detail["points"]), finite_pairs(detail["reference_points"])
    assert detail["dimensions"] == [0, 1, 2]
    each = [
        wasserstein_distance(one, other, order=2, internal_p=math.inf, delta=1e-4)
        for one, other in zip(now, before, strict=True)
    ]
    assert detail["distances"] == pytest.approx(each, rel=2e-4, abs=1e-5)
    assert found[RATE].value == pytest.approx(math.hypot(*each), rel=2e-4)
    assert found[MAP].value == pytest.approx(np.diff(np.vstack(now)).max(), rel=1e-5)
    assert detail["thinned"] == ("thinned" in name)
    for finding in found.values():
        assert len(finding.shown) < 16 and len(finding.note) < 90


@pytest.mark.parametrize(
    ("rows", "betti", "shown"),
    [
        *((sphere(2, 200, noise), [1, 1, 0], "1 piece, 1 loop") for noise in (0, 0.05, 0.15)),
        (sphere(2, 60, 0.08), [1, 1, 0], "1 piece, 1 loop"),
        (sphere(2, 250, 0.1) * [1e99, 1e-300] / 10, [1, 1, 0], "1 piece, 1 loop"),
        (np.c_[sphere(2, 200, 0.1), rng(1).normal(size=200)], [1, 1, 0], "1 piece, 1 loop"),
        (sphere(2, 200, 0.1) @ rng().normal(size=(2, 8)), [1, 1, 0], "1 piece, 1 loop"),
        (sphere(3, 250, 0.02), [1, 0, 1], "1 piece, 1 void"),
        *((rng(axes).normal(size=(250, axes)), [1, 0, 0], "1 piece") for axes in (2, 3, 5, 12)),
        (rng().random((250, 5)), [1, 0, 0], "1 piece"),
        (rng().standard_t(2, (250, 3)), [1, 0, 0], "1 piece"),
        (two_clusters(250), [2, 0, 0], "2 pieces"),
        (two_clusters(36), [2, 0, 0], "2 pieces"),
    ],
)
def test_known_shapes_have_their_betti_numbers(rows, betti, shown):
    found = derived(rows)[COUNT]
    assert (found.detail["betti"], found.value, found.shown) == (betti, sum(betti), shown)


def test_a_circle_that_is_walked_once_closes_in_one_window():
    angles = np.linspace(0, 2 * np.pi, 200)
    rows = np.c_[np.cos(angles), np.sin(angles), np.ones(200)]
    rows[:, :2] += rng().normal(0, 0.05, (200, 2))
    detail = derived(rows)[COUNT].detail
    assert (detail["betti"], detail["axes"]) == ([1, 1, 0], ["f0", "f1"])


def test_the_windows_are_50_apart_in_one_scaling():
    detail = derived(rng().normal(size=(400, 2)))[RATE].detail
    assert detail["positions"] == [*range(201, 401)]
    assert detail["reference_positions"] == [*range(151, 351)]
    assert detail["points"][:150] == detail["reference_points"][50:]
    assert np.std(detail["reference_points"], axis=0) == pytest.approx([1, 1])


def test_a_storm_changes_the_structure_more_than_calm_does():
    calm = rng().normal(size=(250, 3))
    storm = calm * np.where(np.arange(250) < 210, 1, 6)[:, None]
    assert derived(storm)[RATE].value > 5 * derived(calm)[RATE].value


def test_a_lone_series_unfolds_into_return_volatility_and_momentum():
    series = walk(300)
    found = derived([row | {"peg": 1.0} for row in prices(series)])[NEAR]
    returns, weights = np.diff(np.log(series)), 0.5 ** (np.arange(19, -1, -1) / 5)
    recent = np.lib.stride_tricks.sliding_window_view(returns, 20)[-250:]
    mean, square = (np.average(recent**power, 1, weights) for power in (1, 2))
    raw = np.c_[recent[:, -1], np.sqrt(square), mean]
    expected = ((raw - raw[:200].mean(axis=0)) / raw[:200].std(axis=0))[50:]
    assert np.array(found.detail["points"]) == pytest.approx(expected)
    assert found.inputs == [*range(31, 301)] and "return of price" in found.rule
    away = np.linalg.norm(expected[:-1] - expected[-1], axis=1)
    assert found.value == (away <= found.detail["scale"]).sum()


def test_simplices_are_counted_as_by_brute_force():
    points = rng().normal(size=(16, 2))
    near = cdist(points, points) <= 1.3
    assert simplex_counts(points, 1.3) == [
        sum(near[np.ix_(some, some)].all() for some in itertools.combinations(range(16), size))
        for size in (1, 2, 3, 4)
    ]


def test_a_new_piece_strikes_once_and_strays_never():
    rows = np.vstack([rng().normal(size=(60, 2)), rng(1).normal(20, 0.2, (12, 2))])
    found = {count: derived(rows[:count])[COUNT] for count in range(58, 73)}
    assert {n: one.struck for n, one in found.items() if one.struck} == dict.fromkeys(
        range(67, 71), 67 * 60.0
    )
    assert (found[67].previous, found[67].value) == (1, 2)


def test_real_prices_do_not_crack_on_a_calm_day_and_the_crash_stands_out(real_prices):
    with real_prices.open() as file:
        rows = prices(row["WETH"] for row in csv.DictReader(file))
    calm = [derived(rows[:end]) for end in range(4400, 4700, 40)]
    assert {(one[COUNT].value, one[COUNT].struck) for one in calm} == {(1, None)}
    assert derived(rows[:7070])[RATE].value > 2 * max(one[RATE].value for one in calm)


def test_the_trail_holds_what_was_derived_then_and_is_not_derived_twice(monkeypatch):
    rows = rng(3).normal(size=(402, 2))
    found = derived(rows[:401], trail=True)[RATE]
    assert len(found.trail) == 11 and found.trail[-1] == found.value
    assert found.trail[0] == derived(rows[:310])[RATE].value
    assert found.previous == found.trail[-2] == derived(rows[:400])[RATE].value
    calls, real = [], topology_shape.diagrams
    monkeypatch.setattr(topology_shape, "diagrams", lambda *a: calls.append(a) or real(*a))
    assert derived(rows, trail=True)[RATE].trail[:-1] == found.trail[:-1]
    assert len(calls) == 1


@pytest.mark.parametrize("family", ["topology", "similarity"])
@pytest.mark.parametrize(
    "rows",
    [
        prices([5] * 300),
        prices([0] * 30),
        prices([1, 2]),
        prices(1.01 ** np.arange(100)),
        [{f"name{n}": n} for n in range(100)],
        [{"a": 0.1 + 0.2, "b": 1}, {"a": 0.3, "b": 1}] * 30,
    ],
)
def test_constant_tiny_or_gappy_input_is_absent(family, rows):
    for finding in result_of(family, rows, trail=True).findings.values():
        assert finding.value is None and "market.observation" in finding.note


@pytest.mark.parametrize(
    "rows",
    [
        prices([1e99, 1e-300, 5e-324] * 12),
        prices([-1e99, 0, 1e-300, 1e99] * 9),
        prices([*walk(40), *[1800] * 225]),
        prices([1] * 260 + [2]),
        [[0, 0], [1, 1]] * 130,
        [{"a": n % 7} if n % 2 else {"b": n % 5} for n in range(80)],
    ],
)
def test_awkward_input_gives_finite_values_and_pages(rows):
    for signal in (MAP, COUNT, NEAR, RATE):
        result = result_of("topology", rows, page=(signal,))
        assert math.isfinite(result.findings[signal].value) and tables(result.page)


def test_a_rare_feature_is_left_out_and_so_is_an_observation_that_lacks_a_usual_one():
    rows = named(sphere(2, 100, 0.05))
    for index in range(0, 100, 3):
        rows[index]["rare"] = index
    del rows[50]["f1"]
    found = derived(rows)[COUNT]
    assert found.detail["axes"] == ["f0", "f1"]
    assert found.inputs == [n for n in range(1, 101) if n != 51]


def test_a_loop_leads_to_a_ring_of_observations_round_the_circle_and_on_to_their_events():
    rows = sphere(2, 70, 0.05)
    explain = explainer(rows)
    [loop] = tables(explain(COUNT).page)["The features counted"].rows
    [ring] = [t for title, t in tables(explain(loop.link).page).items() if "ring" in title]
    turning = (rows @ [1, 1j])[[69 - int(row.cells[1]) for row in ring.rows]]
    assert abs(np.angle(turning / np.roll(turning, 1)).sum()) == pytest.approx(2 * np.pi)
    assert ring.rows[0].link.replace("tick", "event") in links(explain(ring.rows[0].link).page)


def test_a_gap_leads_to_one_cluster_and_the_edge_across():
    explain = explainer(two_clusters(40))
    side, edge = tables(explain(f"{COUNT}/counted/1").page).values()
    assert len(side.rows) == 20 and len({int(row.cells[1]) % 2 for row in side.rows}) == 1
    assert {int(row.cells[1]) % 2 for row in edge.rows} == {0, 1}


@pytest.mark.parametrize("name", ["a sphere", "a lattice", "a price"])
def test_every_link_leads_down_to_ticks(name):
    explain = explainer(CLOUDS[name])
    for signal in (MAP, COUNT, RATE):
        parts = [link for link in links(explain(signal).page) if link.startswith(signal)]
        assert parts
        for part in parts[::3]:
            assert {link.split("/")[0] for link in links(explain(part).page)} == {"tick"}
    assert any(link.startswith("tick/") for link in links(explain(NEAR).page))


@pytest.mark.parametrize("part", ["feature/0", "feature/-1", "feature/999", "feature", "x/1/2"])
def test_a_part_that_is_not_there_says_so(part):
    page = result_of("topology", CLOUDS["the fewest"], page=(MAP, *part.split("/"))).page
    assert page.blocks[0].text == "There is no such part."


def test_without_gudhi_only_the_topology_signals_are_absent(bardo, tmp_path):
    bardo.fresh = True
    (log := tmp_path / "life.jsonl").write_bytes(
        b"".join(msgspec.json.encode(event) + b"\n" for event in Simulation().events())
    )
    whole = bardo.json("state", log)["signals"]
    (tmp_path / "gudhi.py").write_text("raise ModuleNotFoundError('absent', name='gudhi')")
    bardo.env["PYTHONPATH"] = str(tmp_path)
    lacking = bardo.json("state", log)["signals"]
    assert {SIGNALS[name].family for name in whole.keys() - lacking.keys()} == {"topology"}
