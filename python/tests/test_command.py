"""The wheel in a new virtual environment, the `teem` command in it, and the window."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import teem

COMMAND = Path(sys.executable).with_name("teem")
TIMEOUT_SECONDS = 60


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_wheel_in_a_new_environment_gives_the_commands_hashes(repository_root, run_cargo_command, tmp_path):
    (wheel_path,) = (repository_root / "target" / "wheels").glob("teem-*-abi3-*.whl")
    python = tmp_path / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    subprocess.run([sys.executable, "-m", "uv", "pip", "install", "-q", "--python", python, wheel_path], check=True)
    arguments = ["run", "boids", "--preset=plain", "--size=40x30", "--seed=5", "--set=agents=200", "--steps=20"]
    arguments += ["--at=10:sight=6", "--json"]
    program = """if True:
        import importlib.resources, json, teem
        simulation = teem.Simulation("boids", preset="plain", size=(40, 30), seed=5, params={"agents": 200})
        simulation.step(10)
        simulation.set_params(sight=6)
        simulation.set_agents("boid", simulation.get_agents("boid"))
        simulation.step(10)
        assert all((importlib.resources.files(teem) / name).is_file() for name in ("py.typed", "_native.pyi"))
        print(json.dumps({"hash": simulation.get_hash(), "metrics": simulation.get_metrics()}))"""

    expected = json.loads(run_cargo_command(*arguments))
    for command in ([python, "-I", "-c", program], [python.with_name("teem"), *arguments]):
        actual = json.loads(subprocess.check_output(command, cwd=tmp_path))
        assert (actual["hash"], actual["metrics"]) == (expected["hash"], expected["metrics"])


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (["--help"], 0, "Usage: teem"),
        (["list"], 0, "boids"),
        (["--no-such-option"], 2, "unexpected argument"),
        (["check", "boid"], 2, "did you mean `boids`"),
    ],
)
def test_the_command_has_the_executables_exit_codes(arguments, exit_code, message):
    result = subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=False)

    assert result.returncode == exit_code
    assert message in (result.stderr if exit_code else result.stdout)


def test_the_command_imports_neither_numpy_nor_pandas():
    program = "import sys, teem.__main__; print({'numpy', 'pandas'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-I", "-c", program], text=True) == "set()\n"


def test_ctrl_c_makes_the_command_finish_its_files(model_directory, tmp_path):
    snapshot_path = tmp_path / "world.npz"
    options = [f"--steps={10**12}", f"--save={snapshot_path}", "--checkpoint-every=5"]
    with subprocess.Popen([COMMAND, "run", model_directory, *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(snapshot_path.exists)
            process.send_signal(signal.SIGINT)
            _, messages = process.communicate(timeout=TIMEOUT_SECONDS)
        finally:
            process.kill()

    assert process.returncode == 1
    assert messages.endswith(f"error: interrupted at step {teem.Simulation(snapshot_path).steps_taken}\n")


def test_ctrl_c_ends_a_command_that_waits_for_input(tmp_path):
    pipe_path = tmp_path / "cities.csv"
    os.mkfifo(pipe_path)
    # A test runner in a background job would pass on an ignored SIGINT.
    command = ["env", "--default-signal=INT", COMMAND, "info", "salesman", f"--data=cities={pipe_path}"]
    # `open` returns once the command has opened the other end.
    with subprocess.Popen(command) as process, pipe_path.open("w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT_SECONDS) == -signal.SIGINT


@pytest.fixture
def x_display(monkeypatch):
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


@pytest.mark.usefixtures("x_display")
def test_the_window_opens_on_the_current_state_and_removes_its_snapshot(simulation, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    simulation.step(3)
    with simulation.open_window(paused=True) as window:
        try:
            (snapshot_path,) = tmp_path.glob("*/*.npz")
            assert teem.Simulation(snapshot_path).get_hash() == simulation.get_hash()
            search_command = ["xdotool", "search", "--sync", "--name", "Drift - Teem"]
            subprocess.run(search_command, check=True, timeout=TIMEOUT_SECONDS)
            simulation.step()
            window.terminate()
            assert window.wait(TIMEOUT_SECONDS) == 0
        finally:
            window.kill()

    assert list(tmp_path.iterdir()) == []
