"""`run_sweep` against single simulations and the command."""

import dataclasses
import signal

import numpy as np
import pandas as pd
import pytest

import teem

DESIGN = pd.DataFrame({"mortality": [0.1, 0.05, 0.0], "agents": [6, 6, 9]})


def test_each_run_equals_a_simulation_with_its_values(model):
    results = teem.run_sweep(model, design=DESIGN, seeds=2, seed=5, steps=6, size=(20, 8), params={"speed": 2})

    assert results[["design_row", "seed"]].to_numpy().tolist() == [[row, seed] for row in range(3) for seed in (5, 6)]
    for run in results.itertuples():
        params = {"speed": 2, "mortality": run.mortality, "agents": run.agents}
        simulation = teem.Simulation(model, size=(20, 8), seed=run.seed, params=params)
        simulation.step(6)
        assert (run.hash, run.age) == (simulation.get_hash(), simulation.get_metrics()["age"])


def test_the_frame_is_the_commands_table(model_directory, run_cargo_command, tmp_path):
    DESIGN[:2].to_csv(tmp_path / "design.csv", index=False)
    options = ["--vary=is_enabled=true,false", "--seeds=2", "--steps=6", "--burn-in=2", f"--out={tmp_path / 'study'}"]
    run_cargo_command("sweep", model_directory, f"--design={tmp_path / 'design.csv'}", *options)
    expected = pd.read_csv(tmp_path / "study" / "results.csv", dtype={"hash": str})

    vary = {"is_enabled": [True, False]}
    actual = teem.run_sweep(model_directory, design=DESIGN[:2], vary=vary, seeds=2, steps=6, burn_in=2)
    assert actual.columns.tolist() == expected.columns.tolist()
    pd.testing.assert_frame_equal(actual.iloc[:, :-2], expected.iloc[:, :-2], check_dtype=False)


def test_a_condition_stops_each_run_and_a_directory_keeps_the_results(model, tmp_path):
    options = {"vary": {"agents": np.array([2, 4])}, "steps": 50, "until": "deposits >= 20"}
    results = teem.run_sweep(model, **options, output_directory=tmp_path)

    assert results["steps"].tolist() == [10, 5]
    stored = pd.read_csv(tmp_path / "results.csv", dtype={"hash": str})
    assert stored["hash"].tolist() == results["hash"].tolist()


def test_rounding_and_the_warnings_of_runs_are_reported(model):
    with pytest.warns(teem.TeemWarning) as caught:
        results = teem.run_sweep(model, design={"agents": [5.6], "amount": [-1]}, steps=1, seeds=12)

    assert results["agents"].tolist() == [6] * 12
    assert "agents" in str(caught[0].message)
    assert "negative" in str(caught[1].message)


@pytest.mark.parametrize(
    ("options", "error_type", "message"),
    [
        ({"design": {"sped": [1]}}, teem.InputError, "did you mean `speed`"),
        ({"design": {"speed": [1, 11]}}, teem.InputError, "row 1.*outside the range"),
        ({"design": {"speed": [1, np.nan]}}, teem.InputError, "row 1"),
        ({"design": DESIGN[:0]}, teem.InputError, "design"),
        ({"design": np.ones((2, 2))}, teem.InputError, "unknown parameter `0`"),
        ({"design": DESIGN, "scale": 2}, teem.InputError, "`scale`"),
        ({"vary": {"speed": "1,2"}}, TypeError, "list of values"),
        ({"seeds": 0}, teem.InputError, "seed"),
        ({"until": "ages > 3"}, teem.InputError, "ages"),
    ],
)
def test_invalid_options_fail_before_any_run(model, options, error_type, message):
    with pytest.raises(error_type, match=message):
        teem.run_sweep(model, steps=10**12, **options)


def test_an_error_in_the_model_is_raised(model):
    with pytest.raises(teem.ModelError, match=r"model\.wgsl:1"):
        teem.run_sweep(dataclasses.replace(model, wgsl="const BROKEN = missing;" + model.wgsl), steps=1)


def test_a_signal_handlers_exception_stops_a_sweep(model):
    previous_handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 1)
        with pytest.raises(KeyboardInterrupt):
            teem.run_sweep(model, steps=10**12, seeds=2)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)
