// Eagles circle over herds, keep clear of predators and take a herbivore now and then.

struct Eagle {
    position: vec2f,
    velocity: vec2f,
    energy: f32,
    age: u32,
    // Steps until it can kill again.
    resting: u32,
    // How many were within `eagle_sight` when the step began, in a refuge or not. Both are 0 in a newborn.
    prey_seen: u32,
    predators_seen: u32,
}

struct Sighting {
    sum: vec2f,
    count: u32,
}

fn eagle_at(position: vec2f, energy: f32) -> Eagle {
    return Eagle(position, params.eagle_speed * random_direction(), energy, 0u, 0u, 0u, 0u);
}

fn new_eagle() -> Eagle {
    return eagle_at(random_position(), params.eagle_full * random_between(0.5, 0.8));
}

fn spot_prey(seen: Sighting, prey: Herbivore, offset: vec2f) -> Sighting {
    return Sighting(seen.sum + offset, seen.count + 1u);
}

// A nearer predator pushes harder.
fn spot_predator(seen: Sighting, predator: Predator, offset: vec2f) -> Sighting {
    let nearness = 1.0 - length(offset) / params.eagle_sight;
    return Sighting(seen.sum - nearness * unit(offset), seen.count + 1u);
}

// The step's first pass, so the counts are of the positions that the last step left.
fn soar(before: Eagle) -> Eagle {
    var me = before;
    let prey = spot_prey_near(Sighting(), me.position, params.eagle_sight);
    let predators = spot_predator_near(Sighting(), me.position, params.eagle_sight);
    me.prey_seen = prey.count;
    me.predators_seen = predators.count;

    // Aiming to one side of the herd's centre makes a spiral. Odd and even eagles turn opposite ways.
    let side = select(-1.0, 1.0, my_id() % 2u == 0u);
    let toward = rotate(unit(prey.sum), direction(side * params.eagle_circling));
    let steering = params.eagle_pull * toward + params.eagle_wariness * predators.sum;
    me.velocity = params.eagle_speed * unit(me.velocity + steering);
    me.position += me.velocity;
    me.energy -= params.eagle_cost;
    me.age++;
    return me;
}

fn stoop(before: Eagle) -> Eagle {
    var me = before;
    me.resting -= min(me.resting, 1u);
    if me.resting == 0u && chance(params.eagle_stoop) {
        // `quarry`, from predator.wgsl, passes over herbivores that are hidden.
        herbivore_claim(quarry(me.position, params.eagle_reach).whom);
    }
    return me;
}

fn eagle_lives(before: Eagle) -> Eagle {
    var me = before;
    if herbivore_won() > 0u {
        me.energy = min(me.energy + params.eagle_meal, params.eagle_full);
        me.resting = params.eagle_rest;
    }
    if me.energy <= 0.0 {
        die();
    } else if me.energy > params.eagle_fed && me.age > params.eagle_adult && chance(params.eagle_breeding) {
        me.energy -= params.eagle_child;
        eagle_bear(eagle_at(me.position, params.eagle_child));
    }
    return me;
}
