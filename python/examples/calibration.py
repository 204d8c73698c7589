"""Fits an agent-based epidemic's two rates to an observed curve with `scipy.optimize`.

The curve here comes from the SIR difference equations with known rates, which the fit should recover.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

import teem

EPIDEMIC = teem.Model(
    manifest="""
title = "SIR epidemic"
world.size = [1, 1]
populations.person.count = "people"
step = [{ run = "meet", over = "person" }]
metrics.infected = { over = "person", value = "is_infected" }

[params]
people = { default = 1000, range = [1, 100_000_000] }
infection = { default = 0.5, range = [0, 1] }
recovery = { default = 0.5, range = [0, 1] }
""",
    wgsl="""
const SUSCEPTIBLE = 0u;
const INFECTED = 1u;
const RECOVERED = 2u;

struct Person { state: u32 }

fn new_person() -> Person { return Person(select(SUSCEPTIBLE, INFECTED, my_id() % 20u == 0u)); }

fn is_infected(me: Person) -> bool { return me.state == INFECTED; }

fn meet(me: Person) -> Person {
    let other = person_get(random_index(person_count()));
    let draw = random();
    if me.state == SUSCEPTIBLE && is_infected(other) && draw < params.infection { return Person(INFECTED); }
    if is_infected(me) && draw < params.recovery { return Person(RECOVERED); }
    return me;
}
""",
)


def compute_sir_curve(infection: float, recovery: float, step_count: int = 25) -> NDArray[np.float64]:
    """Returns the infected share at each step, in an infinite population."""
    susceptible, infected = 0.95, [0.05]
    for _ in range(step_count):
        new_cases = infection * susceptible * infected[-1]
        susceptible -= new_cases
        infected.append(infected[-1] * (1 - recovery) + new_cases)
    return np.array(infected)


def fit_rates(observed: NDArray[np.float64], person_count: int) -> NDArray[np.float64]:
    """Returns the rates of infection and recovery whose curve is nearest to `observed`."""

    def compute_residuals(rates: NDArray[np.float64]) -> NDArray[np.float64]:
        # Every run has the same seed, so equal rates give equal residuals. Only the first run compiles.
        params = {"people": person_count, "infection": rates[0], "recovery": rates[1]}
        simulation = teem.Simulation(EPIDEMIC, params=params)
        simulation.step(len(observed) - 1, every=1)
        return simulation.get_history()["infected"].to_numpy() - observed

    # The residuals are step functions, so a finite difference must be wide enough to change many agents.
    return least_squares(compute_residuals, x0=[0.4, 0.3], bounds=(0, 1), diff_step=0.05, xtol=1e-3).x


if __name__ == "__main__":
    infection, recovery = fit_rates(compute_sir_curve(infection=0.6, recovery=0.15), person_count=200_000)
    print(f"infection {infection:.3f} (true 0.6), recovery {recovery:.3f} (true 0.15)")
