"""Plots the transition from order to disorder in the model of Vicsek and others (1995), over 20 seeds."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import teem

DENSITY = 4
VICSEK = teem.Model(
    manifest="""
title = "Vicsek"
world.size = [10, 10]
params.noise = { default = 1.0, range = [0, 6.2832], help = "Width of the random turn, in radians" }
params.density = { default = 4.0, range = [0, 100] }
populations.bird.count = "round(density * area)"
step = [{ run = "align", over = "bird" }]
metrics.order = { over = "bird", value = "heading" }
""",
    wgsl="""
struct Bird { position: vec2f, heading: vec2f }

fn new_bird() -> Bird { return Bird(random_position(), vec2f(1.0, 0.0)); }

fn add_heading(total: vec2f, other: Bird, offset: vec2f) -> vec2f { return total + other.heading; }

fn align(me: Bird) -> Bird {
    let mean_heading = unit(add_heading_near(me.heading, me.position, 1.0));
    let heading = rotate(mean_heading, direction(params.noise * (random() - 0.5)));
    return Bird(me.position + 0.03 * heading, heading);
}
""",
)


def measure_order(side: int, noise_count: int, steps: int) -> pd.DataFrame:
    """Returns, by noise, the mean and deviation over seeds of the order in the second half of a run."""
    results = teem.run_sweep(
        VICSEK,
        design=pd.DataFrame({"noise": np.linspace(0, 2 * np.pi, noise_count)}),
        seeds=20,
        steps=steps,
        burn_in=steps // 2,
        size=(side, side),
        params={"density": DENSITY},
    )
    return results.groupby("noise")["order_mean"].agg(["mean", "std"])


def plot_order(order: pd.DataFrame, bird_count: int) -> Figure:
    figure, axes = plt.subplots(layout="constrained")
    axes.errorbar(order.index, order["mean"], order["std"], marker="o", capsize=3, label="Mean and deviation, 20 seeds")
    axes.axhline(np.sqrt(np.pi / (4 * bird_count)), color="grey", linestyle="--", label="Independent random headings")
    axes.set(xlabel="Noise (radians)", ylabel="Order", ylim=(0, 1.05), title=f"Vicsek model, {bird_count} birds")
    axes.legend()
    return figure


if __name__ == "__main__":
    plot_order(measure_order(side=10, noise_count=13, steps=400), bird_count=DENSITY * 10**2).savefig("vicsek.png")
    print("wrote vicsek.png")
