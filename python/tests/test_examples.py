"""Runs each example at a small size, and the code in the manual."""

import re
import runpy

import numpy as np
import pytest

import teem


@pytest.fixture
def load_example(repository_root, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    return lambda name: runpy.run_path(repository_root / "python" / "examples" / f"{name}.py")


@pytest.fixture
def read_code_blocks(repository_root):
    def read_blocks(page, language):
        text = (repository_root / "docs" / page).read_text(encoding="utf-8")
        return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)

    return read_blocks


@pytest.fixture
def run_page(read_code_blocks, monkeypatch, tmp_path):
    """Runs a page's Python blocks as one program in `tmp_path`, and returns its global variables."""

    def run_blocks(page):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "page.py").write_text("\n".join(read_code_blocks(page, "python")), encoding="utf-8")
        return runpy.run_path("page.py")

    return run_blocks


def test_vicseks_order_falls_from_one_to_that_of_random_headings(load_example, tmp_path):
    example, bird_count = load_example("vicsek"), 36
    order = example["measure_order"](side=3, noise_count=4, steps=40)
    example["plot_order"](order, bird_count).savefig(tmp_path / "vicsek.png")

    noises, means = order.index.to_numpy(), order["mean"].to_numpy()
    assert means[0] == pytest.approx(1, abs=1e-5)
    assert (np.diff(means) < -0.1).all()
    # Birds that agreed on one heading before the random turn would have this order.
    assert means[1] == pytest.approx(np.sin(noises[1] / 2) / (noises[1] / 2), abs=0.04)
    # The mean length of the mean of independent unit vectors is that of a Rayleigh distribution.
    assert means[-1] == pytest.approx(np.sqrt(np.pi / (4 * bird_count)), abs=0.015)


def test_calibration_recovers_the_true_rates(load_example):
    example = load_example("calibration")
    observed = example["compute_sir_curve"](infection=0.6, recovery=0.15)

    assert example["fit_rates"](observed, person_count=10_000) == pytest.approx([0.6, 0.15], rel=0.08)


def test_sobol_indices_match_the_analytic_ones(load_example):
    indices = load_example("sensitivity")["compute_indices"](64)

    assert indices["S1"].tolist() == pytest.approx([3 / 7, 3 / 7, 0], abs=0.1)
    assert indices["ST"].tolist() == pytest.approx([4 / 7, 4 / 7, 0], abs=0.1)


def test_the_manuals_code_runs(run_page):
    names = run_page("python.md")

    assert names["results"]["status"].eq("ok").all()
    assert teem.Simulation("flock.npz").steps_taken == 150


def test_the_rumour_spreads_in_teem_as_in_mesa_with_two_phases(read_code_blocks, run_page, tmp_path):
    (tmp_path / "rumour").mkdir()
    for language, file_name in [("toml", "model.toml"), ("wgsl", "rumour.wgsl")]:
        (tmp_path / "rumour" / file_name).write_text(*read_code_blocks("netlogo-and-mesa.md", language))
    names = run_page("netlogo-and-mesa.md")

    assert names["teem_counts"] == names["mesa_counts"]
    assert 20 < names["teem_counts"][-1] < 200
    sequential = names["Town"]()
    for _ in range(5):
        sequential.agents.shuffle_do(lambda person: (person.listen(), person.update()))
    assert sequential.count_informed() > names["mesa_counts"][-1]
